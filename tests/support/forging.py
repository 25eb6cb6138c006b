"""Rewrite exports as a dishonest operator would. Made from docs/log-format.md, not from the product."""

import hashlib
import json


def encode(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def sha256(value):
    return hashlib.sha256(encode(value)).hexdigest()


def split(data):
    header, *log = map(json.loads, data.splitlines())
    return header, log


def join(header, log):
    return b"".join(encode(line) + b"\n" for line in [header, *log])


def rehashed(header, log):
    prev = "0" * 64
    for seq, entry in enumerate(log):
        entry |= {"seq": seq, "prev": prev}
        if "opened" in entry:
            entry["sealed"] = sha256(entry["opened"])
        entry["hash"] = prev = sha256({k: v for k, v in entry.items() if k not in ("hash", "opened")})
    return join(header | {"entries": len(log), "last_hash": prev}, log)
