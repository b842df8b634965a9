"""Replies for the OpenAI stand-in, as from a vision model that knows what happens when."""

import json
import re


def seconds_shown(request):
    return [int(second) for second in re.findall(r"Frame at (\d+)s", request.text)]


def watcher(activities):
    """`activities` maps the second at which each begins to its name."""

    def activity_at(second):
        return activities[max(start for start in activities if start <= second)]

    def reply(request):
        first, *later = seconds_shown(request)
        changes = [{"second": each, "activity": activities[each]} for each in later if each in activities]
        known = {
            "activity": activity_at(first),
            "changes": changes,
            "continues": not changes,
            "clip_summary": f"It begins at second {first}.",
            "current_action": activity_at(first),
        }
        return json.dumps({name: known[name] for name in request.schema["properties"]})

    return reply
