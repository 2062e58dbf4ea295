"""The explanations of the issues in the plain report."""

from forecalld.lint.explanations.rule import Explanation

TOOL_RULES = {
    "no_description": Explanation(
        "critical",
        "The description is missing or blank.",
        "A model chooses a tool by its description. With none, it guesses from the name.",
        '{"name": "find_book"}',
        '{"name": "find_book", "description": "Search the catalogue by title or author."}',
    ),
    "restates_name": Explanation(
        "major",
        "The description is under 10 words and repeats the name.",
        "The model already has the name. Add what it lacks: the scope, the input, the outcome.",
        '{"name": "find_book", "description": "Find a book."}',
        '{"name": "find_book", "description": "Search the catalogue of every branch by title, '
        'author or ISBN, ignoring case."}',
    ),
    "too_short": Explanation(
        "major",
        "The description has 1 to 7 words.",
        "So few words cannot set a tool apart from its neighbours.",
        '{"description": "Search the catalogue."}',
        '{"description": "Search the catalogue of every branch by title, author or ISBN."}',
    ),
    "too_long": Explanation(
        "minor",
        "The description has over 400 words.",
        "It is paid for on every turn, and buries what matters. Move detail to the arguments, "
        "and shared guidance to the server's instructions.",
        "A description that holds the whole manual of the query language.",
        "Three sentences, with the syntax in the description of the `query` argument.",
    ),
    "no_usage_context": Explanation(
        "major",
        "Nothing says when to use the tool, or when not to.",
        "Among similar tools, the situation decides the choice. Naming the alternative helps most.",
        '{"description": "Search the catalogue."}',
        '{"description": "Search the catalogue. Use this when the ISBN is unknown; otherwise '
        'prefer get_book."}',
    ),
    "param_no_description": Explanation(
        "major, or minor when at least half are described",
        "Some arguments have no description.",
        "The model has to guess their meaning and form. A list in the tool's description does not "
        "count, since clients show each argument's own text beside it.",
        '{"inputSchema": {"properties": {"since": {"type": "string"}}}}',
        '{"inputSchema": {"properties": {"since": {"type": "string", "description": '
        '"Earliest loan date, as YYYY-MM-DD"}}}}',
    ),
    "loose_string_param": Explanation(
        "minor",
        "A string has no enum, format, pattern, length, default or example, and under 4 words.",
        "Any text fits the schema, so the first wrong value is found only by the server.",
        '{"inputSchema": {"properties": {"sort": {"type": "string"}}}}',
        '{"inputSchema": {"properties": {"sort": {"type": "string", "enum": ["title", "year"]}}}}',
    ),
    "no_required": Explanation(
        "minor",
        "The schema has properties but no `required` list.",
        "The model cannot tell what it may leave out. An empty list says that all are optional.",
        '{"inputSchema": {"properties": {"isbn": {"type": "string"}}}}',
        '{"inputSchema": {"properties": {"isbn": {"type": "string"}}, "required": ["isbn"]}}',
    ),
    "params_not_in_description": Explanation(
        "minor",
        "There are 3 or more arguments, and the description names none.",
        "The description is the one place that can say how the arguments work together.",
        '{"description": "Search the catalogue.", "inputSchema": {"properties": '
        '{"title": {}, "author": {}, "year": {}}}}',
        '{"description": "Search by title or author; year narrows either.", "inputSchema": '
        '{"properties": {"title": {}, "author": {}, "year": {}}}}',
    ),
    "vague_boolean": Explanation(
        "minor",
        "A boolean is described in under 4 words.",
        "A flag's name rarely says what each value does, or which is the default.",
        '{"inputSchema": {"properties": {"all": {"type": "boolean", "description": "All"}}}}',
        '{"inputSchema": {"properties": {"all": {"type": "boolean", "description": '
        '"If true, also list books that are on loan"}}}}',
    ),
    "no_return_info": Explanation(
        "minor",
        "There is no outputSchema, and the description does not say what comes back.",
        "The model plans its next call from what this one will give it.",
        '{"description": "Search the catalogue."}',
        '{"description": "Search the catalogue. Returns the id, title and shelf of each match."}',
    ),
    "no_constraints": Explanation(
        "minor",
        "There are no annotations, and no word on limits, permissions or side effects.",
        "Clients use the hints to decide when to ask the user, and models use limits to plan.",
        '{"description": "Search the catalogue."}',
        '{"description": "Search the catalogue. The limit is 50 matches.", "annotations": '
        '{"readOnlyHint": true}}',
    ),
    "destructive_unmarked": Explanation(
        "major",
        "The text speaks of deleting or overwriting, and there is no destructiveHint.",
        "The hint tells a client whether to ask first. Set it to false if nothing is lost.",
        '{"description": "Delete a reservation."}',
        '{"description": "Delete a reservation.", "annotations": {"destructiveHint": true}}',
    ),
    "generic_name": Explanation(
        "major",
        "The name is made only of words such as get, run and data.",
        "Beside other servers' tools, it says nothing about what this one touches.",
        '{"name": "get_data"}',
        '{"name": "get_loan_history"}',
    ),
    "long_name": Explanation(
        "minor",
        "The name has over 40 characters.",
        "Clients put the server's name in front, and model APIs limit the whole.",
        '{"name": "search_the_whole_library_catalogue_by_title"}',
        '{"name": "search_catalogue"}',
    ),
    "bad_name_chars": Explanation(
        "major",
        "The name has characters other than ASCII letters, digits, _, - and a dot.",
        "Clients rewrite such a name or refuse the tool.",
        '{"name": "find book!"}',
        '{"name": "find_book"}',
    ),
    "deprecated": Explanation(
        "minor",
        "The description says that the tool is deprecated.",
        "It still costs tokens, and still gets called. Remove it once its callers have moved.",
        '{"name": "find_book_v1", "description": "Deprecated: use find_book."}',
        '{"name": "find_book", "description": "Search the catalogue."}',
    ),
    "id_source_missing": Explanation(
        "minor",
        "A required argument is named like an id, and nothing says where to get one.",
        "A model that does not know where an id comes from makes one up. The rule looks for "
        'phrases such as "returned by", "comes from" and "use find_book".',
        '{"inputSchema": {"properties": {"book_id": {}}, "required": ["book_id"]}}',
        '{"inputSchema": {"properties": {"book_id": {"description": "As returned by find_book"}}, '
        '"required": ["book_id"]}}',
    ),
}
SERVER_RULES = {
    "too_many_tools": Explanation(
        "major",
        "The server has over 40 tools.",
        "Each takes context and is one more wrong choice. Merge near twins, or split the server.",
        "list_open_loans, list_late_loans, list_closed_loans, and 40 more.",
        "list_loans with a `status` argument, and the rare tools in a second server.",
    ),
    "many_tools": Explanation(
        "minor",
        "The server has 26 to 40 tools.",
        "Users run several servers at once, and the lists add up.",
        "A tool for each of 30 API endpoints.",
        "A tool for each of 12 tasks.",
    ),
    "confusable_pair": Explanation(
        "minor",
        "Two descriptions share 60% of their words, or 35% under similar names.",
        "A model may pick either. Say what differs, and name the other tool.",
        '"List the loans of a member." and "List the holds of a member."',
        '"List books that a member has at home. For those awaited, use list_holds instead."',
    ),
    "confusable_pair_total": Explanation(
        "minor",
        "There are more confusable pairs than the 12 listed.",
        "So many usually come from one template or a shared footer. Change that first.",
        'Every description ends in "Errors: 400 bad request, 404 not found."',
        "That sentence stands once, in the server's instructions.",
    ),
    "identical_description": Explanation(
        "critical",
        "Several tools have exactly the same description.",
        "Only their names tell them apart.",
        'lend_book and return_book both say "Update a loan."',
        '"Lend a copy to a member." and "Take a copy back and end its loan."',
    ),
    "repeated_note": Explanation(
        "major",
        "At least 3 tools, and half of all, repeat the same sentences of 20 words or more.",
        "The note is paid for once a tool, and makes them look alike. It earns no points.",
        "Each description ends with the same paragraph on signing in.",
        "That paragraph stands once, in the server's instructions.",
    ),
    "instructions_missing": Explanation(
        "minor",
        "A dump shows that the server gives no instructions.",
        "They are the place for what the server is for, and the order in which to call its tools.",
        '"instructions": ""',
        '"instructions": "A library\'s catalogue and loans. Find a book, then lend it by id."',
    ),
    "instructions_long": Explanation(
        "minor",
        "The server's instructions are over 2,048 characters.",
        "Clients may cut them, and they are paid for on every turn.",
        "Instructions that describe every tool again.",
        "A paragraph on the server's purpose and the usual order of calls.",
    ),
}
