"""Does a real model make fewer mistakes when it is told? See docs/trial.md."""
