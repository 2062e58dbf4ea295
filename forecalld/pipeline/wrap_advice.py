"""What `wrap` changes about advice: a tool list takes it, and a call may be advised on twice."""

import json
from collections.abc import Sequence

from forecalld.clients.events.model import Event
from forecalld.pipeline.advisor import Advisor, Moment
from forecalld.pipeline.recorder import Recorded
from forecalld.sensor.shared_calls import SharedCall


def for_tool_list(advisor: Advisor, event: Event, moment: Moment) -> bytes:
    """The answer, with what each tool's description gains."""
    if not moment.can_tell:
        return b""
    texts = zip(event.loaded, advisor.for_descriptions(moment), strict=True)
    return json.dumps({"pitfalls": {listed.tool: text for listed, text in texts if text}}).encode()


def without_advised(advisor: Advisor, moment: Moment, shared: Sequence[SharedCall]) -> Moment:
    """Leaves out the calls that the other route has dealt with."""
    left, advised = list[Recorded](), list[Recorded]()
    for call, one in zip(moment.calls, shared, strict=True):
        is_seen = one.came_twice and moment.agent in one.seen_by
        one.seen_by.add(moment.agent)
        if one.came_twice and moment.config.wrap.hints:
            # What a hook would say at a server's first answer is in the descriptions already.
            advisor.agents.named(moment.agent).first_time(("answered", call.call.server))
        if not is_seen:
            (advised if one.came_twice and one.is_advised else left).append(call)
    if advised:
        # The model has read this advice, so it is worked out only to be noted as heard.
        advisor.advise(moment._replace(calls=advised, can_tell=True, recording=False, start=None))
    return moment._replace(calls=left)
