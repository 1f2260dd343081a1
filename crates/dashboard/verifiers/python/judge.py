"""For the tests: reads a list of requests as JSON, and prints whether each verifies."""

import json
import sys
from importlib import import_module

verdicts = [
    import_module(case["format"]).verify(
        case["secret"], case["headers"], case["body"].encode(), case.get("now")
    )
    for case in json.load(sys.stdin.buffer)
]
json.dump(verdicts, sys.stdout)
