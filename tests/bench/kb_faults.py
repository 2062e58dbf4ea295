"""Made-up failures, as many different ones as a benchmark wants."""

SYLLABLES = ("ka", "lo", "mi", "nu", "pe", "ra", "so", "ti", "vu", "ze")
SENTENCES = (
    "400 Bad Request: the parameter {} is required when filtering by owner",
    "Validation failed for field {}: expected an ISO 8601 date but received free text",
    "403 Forbidden: this token lacks the scope {} that the workspace demands",
    "Database error: column {} does not exist in the selected table or view",
    "The resource of kind {} is locked by another operation; try again later",
)
ADVICE = " See the service's reference manual for the accepted forms, or contact its administrator."


def word(number):
    """Letters only, since grouping masks digits."""
    return "".join(SYLLABLES[int(digit)] for digit in f"{number:05}")


def error_text(number):
    return SENTENCES[number % len(SENTENCES)].format(word(number)) + "." + ADVICE
