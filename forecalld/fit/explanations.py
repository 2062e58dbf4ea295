"""What each rule in a scan's `compat.json` means and why it matters, with a before and after."""

from forecalld.lint.explanations.rule import Explanation

LIST_RULES = {
    "no-missing-tool-description": Explanation(
        "error",
        "A tool has no description.",
        "A model then chooses the tool by its name alone.",
        "book_get has no description.",
        "Gives one book's title, author and shelf, by its id.",
    ),
    "vague-tool-name": Explanation(
        "warning",
        "The name is a bare verb, or has at most two characters.",
        "Among the tools of several servers, such a name does not say what it acts on.",
        "get",
        "book_get",
    ),
    "prefix-consistency": Explanation(
        "warning",
        "Most tools share a prefix, and this one lacks it.",
        "A model reads the prefix as a family, and may overlook a tool outside of it.",
        "book_get, book_search and renew",
        "book_get, book_search and book_renew",
    ),
    "overlapping-tool-names": Explanation(
        "warning",
        "Two names are nearly alike, and neither description names the other tool.",
        "A model cannot tell which of the two it needs.",
        "book_search and book_search_all, both described as a search for books.",
        "book_search says: For books on loan too, use book_search_all.",
    ),
    "no-required-param-description": Explanation(
        "error",
        "A required argument has no description, or is not declared.",
        "The model must send it, so it guesses the form.",
        '"book_id": {"type": "string"}',
        '"book_id": {"type": "string", "description": "From book_search, such as B1."}',
    ),
    "no-param-type": Explanation(
        "warning",
        "An argument has no type.",
        'The model may send "5" where the server wants 5.',
        '"limit": {}',
        '"limit": {"type": "integer"}',
    ),
    "optional-required-confusion": Explanation(
        "warning",
        "A required argument has the word optional in its name.",
        "A model that believes the name leaves it out, and the call fails.",
        '"required": ["optional_shelf"]',
        '"required": ["shelf"]',
    ),
    "prose-output-hint": Explanation(
        "warning",
        "The description promises prose, and no outputSchema has typed fields.",
        "Prose takes more tokens than fields, and the next call must pick its values out of it.",
        "Returns a detailed summary of the book.",
        "An outputSchema with title, author and shelf.",
    ),
    "no-output-schema": Explanation(
        "info",
        "A tool has no outputSchema.",
        "Neither a client nor a model knows what a result holds before it calls.",
        "Only an inputSchema.",
        "An outputSchema too, and results that have structuredContent.",
    ),
    "no-error-docs": Explanation(
        "info",
        "The description does not say when the tool fails.",
        "A model that knows the failures can avoid them, or recover.",
        "Gives one book.",
        "Gives one book. It fails if the id is unknown; book_search finds ids.",
    ),
    "malformed-tool": Explanation(
        "error",
        "A tool has no name, or a field of the wrong type.",
        "Clients refuse such a tool, and some refuse the whole list.",
        '"inputSchema": "none"',
        '"inputSchema": {"type": "object"}',
    ),
    "client-refuses": Explanation(
        "error, or warning if unconfirmed",
        "A client refuses the tool's name or schema.",
        "That client's users never get the tool. `forecall lint --advice` names the cause.",
        "books.search",
        "books_search",
    ),
    "no-tools": Explanation(
        "error",
        "The server lists no tool.",
        "There is nothing to score. A server may list its tools only when it has a key.",
        "The server is started without its key.",
        "The key is given with --env or --header.",
    ),
}

CALL_RULES = {
    "valid-call-fails": Explanation(
        "error, or warning if the arguments were guessed",
        "A call that fits the schema fails.",
        "An agent knows only the schema, so its calls fail in the same way.",
        "book_search with no arguments raises KeyError: 'author'.",
        "author is required in the schema, or has a default.",
    ),
    "no-result": Explanation(
        "info",
        "The probe never reached the tool, through no fault that it could see.",
        "Nothing shows whether the tool works, so its scores say less.",
        "Each guess at book_id gets: no such book.",
        '--args FILE gives {"book_get": {"book_id": "B1"}}.',
    ),
    "no-answer": Explanation(
        "error",
        "A call hangs, or ends the server.",
        "The agent waits for its timeout, and learns nothing.",
        "A missing argument ends the process.",
        "The server answers with an error, and goes on.",
    ),
    "server-gone": Explanation(
        "error",
        "The server cannot be reached again after a call, so the probe stopped.",
        "One call takes every tool away from the agent.",
        "A crash leaves a lock file, which stops the next start.",
        "The server answers with an error, and goes on.",
    ),
    "output-breaks-schema": Explanation(
        "error",
        "A result does not fit the tool's outputSchema.",
        "Clients check results, and give the agent an error in place of this one.",
        'year is declared an integer, and the result has "1815".',
        "The result has 1815.",
    ),
    "output-large": Explanation(
        "warning",
        "A result takes more than 500 estimated tokens.",
        "It stays in the agent's context for the rest of the conversation.",
        "book_search returns every match in full.",
        "It returns ten ids and titles, and a cursor.",
    ),
    "output-prose": Explanation(
        "warning",
        "A result is plain text of more than eight words.",
        "The agent must pick the values for its next call out of sentences.",
        "We found Emma, which Austen wrote, and it is on shelf 4.",
        '{"title": "Emma", "author": "Austen", "shelf": 4}',
    ),
    "result-leaks-secret": Explanation(
        "error, or warning if it only looks like a secret",
        "A result holds a key that the server was given, or text that looks like one.",
        "It goes to the model's provider, and into the client's transcripts.",
        "get_settings returns the whole environment.",
        "It returns only the settings that an agent needs.",
    ),
    "result-leaks-stack": Explanation(
        "error",
        "A result holds a stack trace.",
        "That is a failure which claims success, and it shows the server's paths and code.",
        "The handler catches an exception, and returns its trace.",
        "It returns one sentence, with isError.",
    ),
    "error-leaks-secret": Explanation(
        "error",
        "An error holds a key that the server was given, or text that looks like one.",
        "It goes to the model's provider, and into the client's transcripts.",
        "The error quotes the failed request, with its Authorization header.",
        "The catalogue refused the server's key.",
    ),
    "error-leaks-stack": Explanation(
        "error",
        "An error holds a stack trace.",
        "It costs tokens and shows the server's paths and code, but does not say what to change.",
        "Traceback (most recent call last): ... KeyError: 'book_id'",
        "book_id is required, such as B1.",
    ),
    "error-not-flagged": Explanation(
        "error",
        "An error is not sent as a result with isError.",
        "The agent may take it for a success, or never be shown its text.",
        'A result with the text "Error: no such book".',
        'The same result with "isError": true.',
    ),
    "error-unclear": Explanation(
        "warning",
        "An error does not name the argument, or does not say what is expected.",
        "The agent cannot correct its call, so it repeats it or gives up.",
        "Invalid input.",
        "limit must be an integer from 1 to 50.",
    ),
    "mistake-accepted": Explanation(
        "warning",
        "A call with a missing, mistyped or out-of-range argument succeeds.",
        "The agent never learns of its mistake, and trusts an answer to another question.",
        'A limit of "many" is passed over.',
        "limit must be an integer from 1 to 50.",
    ),
}

EVAL_RULES = {
    "wrong-tool": Explanation(
        "warning",
        "In a task, the model did not call a tool that was expected.",
        "The names and descriptions did not lead it there, or the task expects too much.",
        "book_get and book_search are both described as finding books.",
        "book_get says: For one book whose id you have. Otherwise use book_search.",
    ),
    "no-tool-called": Explanation(
        "warning",
        "In a task, the model called no tool.",
        "It costs no points, since the model may be one that cannot call tools.",
        "The model can answer the task from memory.",
        "The task asks for something that only the server knows.",
    ),
    "guessed-argument": Explanation(
        "info",
        "The model made a value up, and the call failed.",
        "Neither the task nor an earlier result held the value.",
        "book_id: The id.",
        "book_id: From book_search, such as B1.",
    ),
}

GROUPS = {
    "A tool list (scan)": LIST_RULES,
    "Real calls (scan --probe)": CALL_RULES,
    "A model's attempts (scan --eval)": EVAL_RULES,
}
RULES = LIST_RULES | CALL_RULES | EVAL_RULES
