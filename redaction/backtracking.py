def guarded(pattern: str) -> str:
    return pattern
