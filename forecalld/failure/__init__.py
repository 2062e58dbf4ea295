"""Reading a failure and its fix. Nothing here touches a disk, a network or a clock."""
