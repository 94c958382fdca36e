#!/usr/bin/env python3
"""load.py DIR FILE...: creates the objects of each JSON List in the cluster of DIR, with their status."""

import json
import sys
from pathlib import Path

from api import Api

api = Api(sys.argv[1])
pod_uids: dict[tuple[str, str], str] = {}
for name in sys.argv[2:]:
    items = json.loads(Path(name).read_text())["items"]
    for item in sorted(items, key=lambda item: bool(item["kind"] == "ResourceClaim")):
        namespace = item["metadata"].get("namespace", "default")
        # The server hands out new UIDs, so claims are pointed at the pods as created.
        for user in item.get("status", {}).get("reservedFor", []):
            user["uid"] = pod_uids.get((namespace, user["name"]), user["uid"])
        made = api.create(item)
        if item["kind"] == "Pod":
            pod_uids[namespace, made["metadata"]["name"]] = made["metadata"]["uid"]
