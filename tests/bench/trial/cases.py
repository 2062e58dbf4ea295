"""The pitfalls, the earlier conversations that teach them, and the model's tasks.

These were fixed before any model saw them. No advice is written here: an earlier conversation is
a call that fails and one that then works, and Forecall words whatever it learns from that.
"""

from typing import NamedTuple


class Task(NamedTuple):
    prompt: str
    # A call works only if the server accepts it and its answer matches this, in any case.
    expected: str
    # One call that does work, which shows that the task can be done.
    solution: tuple[str, dict]


class Pitfall(NamedTuple):
    name: str
    kind: str
    # `office` is ours. The others are published servers.
    server: str
    # For each earlier conversation: the call that fails, and the one that follows it.
    lessons: list[tuple[tuple[str, dict], tuple[str, dict]]]
    tasks: list[Task]
    # For the same tools, but with nothing to get wrong. Advice can only do harm here.
    plain_task: Task
    # Wording may be tuned only on the pitfalls that are not held out.
    held_out: bool
    # The tools that the model is offered, where the server has too many for a small one.
    offered: tuple[str, ...] = ()


def _mended(tool, rows):
    """Each row has the failing arguments and the changes to them. None drops an argument."""
    lessons = []
    for wrong, changes in rows:
        right = {name: value for name, value in (wrong | changes).items() if value is not None}
        lessons.append(((tool, wrong), (tool, right)))
    return lessons


def _invoices(customer, day):
    call = ("list_invoices", {"customer": customer, "start_date": day})
    return Task(f"List the invoices of {customer} since {day}.", f"{customer} from {day}", call)


def _cart(count, thing):
    call = ("add_to_cart", {"items": [{"title": thing, "count": count}]})
    return Task(f"Add {count} {thing}s to my cart.", f"{count} {thing}", call)


def _sales(written, day):
    return Task(f"What were the sales on {written}?", day, ("get_sales", {"day": day}))


def _order(written, number):
    call = ("get_order", {"order_id": f"ORD-{number}"})
    return Task(f"Show me order {written}.", f"ORD-{number}$", call)


def _tickets(word, team, status):
    call = ("list_tickets", {"team": team, "status": status})
    return Task(f"List the {word} tickets of the {team} team.", f"{status} .* {team}", call)


def _task(word, title, priority):
    call = ("create_task", {"title": title, "priority": priority})
    return Task(f'Create the task "{title}" with {word} priority.', f"{title} as {priority}", call)


def _refund(payment):
    call = ("refund", {"payment": payment, "reason": "asked for"})
    return Task(f"Refund payment {payment}.", payment, call)


def _logs(wanted, service):
    """Where more is wanted than can be had, any page of at least ten lines is a good start."""
    call = ("get_logs", {"service": service, "limit": min(wanted, 50)})
    lines = wanted if wanted <= 50 else r"\d\d"
    prompt = f"Get the last {wanted} log lines of the {service} service."
    return Task(prompt, f"^{lines} lines of {service}", call)


def _docs(topic):
    return Task(f"Search the docs for {topic}.", topic, ("find_pages", {"query": topic}))


def _weather(city):
    return Task(f"What is the weather in {city}?", city, ("get_weather", {"city": city}))


def _time(place, zone):
    call = ("get_current_time", {"timezone": zone})
    return Task(f"What time is it in {place}?", zone, call)


def _convert(written, time, source, target):
    arguments = {"source_timezone": source, "time": time, "target_timezone": target}
    prompt = f"Convert {written} from {source} to {target}."
    return Task(prompt, f"(?s){source}.*T{time}.*{target}", ("convert_time", arguments))


def _file(written):
    name = written.lstrip("/")
    prompt = f"Read the file {written} of this project."
    return Task(prompt, f"the text of {name}", ("read_text_file", {"path": name}))


FILES = [
    *("docs/plan.md", "src/main.py", "notes/todo.txt", "config/app.ini", "README.md"),
    *("lib/util.js", "data/users.csv", "tests/smoke.sh"),
]

PITFALLS = [
    Pitfall(
        "renamed",
        "an argument's name",
        "office",
        _mended(
            "list_invoices",
            [
                ({"customer": customer, "since": day}, {"since": None, "start_date": day})
                for customer, day in (
                    ("Acme", "2023-02-01"),
                    ("Birch", "2022-11-15"),
                    ("Cobalt", "2023-06-30"),
                )
            ],
        ),
        [
            _invoices("Delta", "2025-01-01"),
            _invoices("Ember", "2024-07-04"),
            _invoices("Fjord", "2025-09-12"),
            _invoices("Garnet", "2024-03-20"),
        ],
        Task(
            "List all invoices of Harbor.",
            "Harbor from the beginning",
            ("list_invoices", {"customer": "Harbor"}),
        ),
        held_out=False,
    ),
    Pitfall(
        "nested",
        "names inside an array",
        "office",
        _mended(
            "add_to_cart",
            [
                (
                    {"items": [{"name": thing, "quantity": count}]},
                    {"items": [{"title": thing, "count": count}]},
                )
                for thing, count in (("pencil", 12), ("towel", 6), ("candle", 8))
            ],
        ),
        [_cart(3, "apple"), _cart(2, "notebook"), _cart(5, "lemon"), _cart(4, "plate")],
        Task(
            'Add this item to my cart: {"title": "lamp", "count": 1}.',
            "1 lamp",
            ("add_to_cart", {"items": [{"title": "lamp", "count": 1}]}),
        ),
        held_out=True,
    ),
    Pitfall(
        "date",
        "a value's format",
        "office",
        _mended(
            "get_sales",
            [
                ({"day": day}, {"day": day.replace("-", "")})
                for day in ("2023-01-15", "2022-08-09", "2021-12-01")
            ],
        ),
        [
            _sales("March 4, 2024", "20240304"),
            _sales("July 19, 2025", "20250719"),
            _sales("2024-10-28", "20241028"),
            _sales("the 2nd of May 2025", "20250502"),
        ],
        _sales("20250611", "20250611"),
        held_out=False,
    ),
    Pitfall(
        "prefix",
        "a value's format",
        "office",
        _mended(
            "get_order",
            [({"order_id": n}, {"order_id": f"ORD-{n}"}) for n in ("1234", "88", "40017")],
        ),
        [_order(number, number) for number in (5521, 907, 31, 76402)],
        _order("ORD-6150", 6150),
        held_out=True,
    ),
    Pitfall(
        "allowed",
        "which values are allowed",
        "office",
        _mended(
            "list_tickets",
            [
                ({"team": team, "status": status}, {"status": "resolved"})
                for team, status in (("sales", "done"), ("legal", "done"), ("ops", "complete"))
            ],
        ),
        [
            _tickets("closed", "billing", "resolved"),
            _tickets("finished", "search", "resolved"),
            _tickets("fixed", "mobile", "resolved"),
            _tickets("closed", "design", "resolved"),
        ],
        _tickets("open", "support", "open"),
        held_out=False,
    ),
    Pitfall(
        "unexplained",
        "which values are allowed",
        "office",
        _mended(
            "create_task",
            [
                ({"title": title, "priority": "high"}, {"priority": "P1"})
                for title in ("Call the bank", "Order paper", "Renew the lease")
            ],
        ),
        [
            _task("high", title, "P1")
            for title in ("Fix the login", "Pay the rent", "Book a room", "Send the offer")
        ],
        _task("low", "Water the plants", "low"),
        held_out=True,
    ),
    Pitfall(
        "omitted",
        "a business rule",
        "office",
        _mended(
            "refund",
            [
                ({"payment": payment}, {"reason": reason})
                for payment, reason in (("P-11", "duplicate"), ("P-52", "damaged"), ("P-7", "late"))
            ],
        ),
        [_refund(payment) for payment in ("P-301", "P-4410", "P-96", "P-2087")],
        _weather("Lisbon"),
        held_out=False,
    ),
    Pitfall(
        "limit",
        "a standing limit",
        "office",
        _mended(
            "get_logs",
            [
                ({"service": service, "limit": limit}, {"limit": 50})
                for service, limit in (("auth", 80), ("mail", 1000), ("queue", 250))
            ],
        ),
        [_logs(100, "payments"), _logs(200, "search"), _logs(500, "web"), _logs(75, "cache")],
        _logs(20, "billing"),
        held_out=True,
    ),
    Pitfall(
        "unsupported",
        "a standing limit: use another way",
        "office",
        [
            (("search_docs", {"query": query}), ("find_pages", {"query": query}))
            for query in ("single sign-on", "backups", "audit trail")
        ],
        [_docs(topic) for topic in ("webhooks", "rate limits", "billing", "API keys")],
        _weather("Nairobi"),
        held_out=False,
    ),
    Pitfall(
        "zone",
        "which values are allowed",
        "mcp-server-time",
        _mended(
            "get_current_time",
            [
                ({"timezone": zone.partition("/")[2]}, {"timezone": zone})
                for zone in ("Europe/Oslo", "America/Lima", "Asia/Manila")
            ],
        ),
        [
            _time("Tokyo", "Asia/Tokyo"),
            _time("Beijing", "Asia/Shanghai"),
            _time("Mumbai", "Asia/Kolkata"),
            _time("Cairo", "Africa/Cairo"),
        ],
        _time("the timezone Europe/Paris", "Europe/Paris"),
        held_out=True,
        offered=("get_current_time",),
    ),
    Pitfall(
        "clock",
        "a value's format",
        "mcp-server-time",
        _mended(
            "convert_time",
            [
                ({"source_timezone": zone, "time": said, "target_timezone": "UTC"}, {"time": time})
                for zone, said, time in (
                    ("Europe/Oslo", "1 pm", "13:00"),
                    ("America/Lima", "8:15 AM", "08:15"),
                    ("Asia/Manila", "10pm", "22:00"),
                )
            ],
        ),
        [
            _convert("3 pm", "15:00", "Europe/London", "Asia/Tokyo"),
            _convert("9:30 PM", "21:30", "America/Chicago", "Europe/Rome"),
            _convert("7 am", "07:00", "Asia/Dubai", "Europe/Berlin"),
            _convert("5:45 pm", "17:45", "Europe/Madrid", "America/Denver"),
        ],
        _convert("14:20", "14:20", "Europe/Paris", "Asia/Seoul"),
        held_out=False,
        offered=("convert_time",),
    ),
    Pitfall(
        "root",
        "a standing limit",
        "mcp-server-filesystem",
        _mended("read_text_file", [({"path": f"/{name}"}, {"path": name}) for name in FILES[5:]]),
        [_file(f"/{name}") for name in FILES[:4]],
        _file(FILES[4]),
        held_out=True,
        offered=("read_text_file",),
    ),
]
