"""keys.py FILE.json PATH=TYPE ...: fails unless the file has such a value at each path.

The steps of a path are between dots, and `*` is any one item of a list or an object.
"""

import json
import sys
from pathlib import Path

TYPES = {
    "null": (type(None),),
    "bool": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "list": (list,),
    "object": (dict,),
}


def find(value, steps):
    if not steps:
        yield value
    elif steps[0] == "*" and isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from find(item, steps[1:])
    elif isinstance(value, dict) and steps[0] in value:
        yield from find(value[steps[0]], steps[1:])


document = json.loads(Path(sys.argv[1]).read_bytes())
for promise in sys.argv[2:]:
    path, kind = promise.split("=")
    if not any(type(value) in TYPES[kind] for value in find(document, path.split("."))):
        sys.exit(f"{sys.argv[1]} has no {kind} at {path}")
