"""Play a seat to the end with the suggested turns: KNARR_TOKEN=... python client.py BASE_URL [SECONDS]"""

import json
import os
import sys
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

base, pause = sys.argv[1].rstrip("/"), float(sys.argv[2]) if len(sys.argv) > 2 else 30
headers = {"Authorization": f"Bearer {os.environ['KNARR_TOKEN']}", "Content-Type": "application/json"}


def call(path, body=None):
    request = Request(f"{base}/api/v1/{path}", body and json.dumps(body).encode(), headers)
    while True:  # every request is safe to repeat
        try:
            with urlopen(request, timeout=30) as answer:
                return json.load(answer)
        except OSError as error:
            if isinstance(error, HTTPError) and error.code < 500:
                return None if error.code == 409 else sys.exit(error.read().decode())
            print(f"{error}; trying again", file=sys.stderr)
            time.sleep(pause)


while (view := call("view"))["status"] == "playing":
    legal = call("legal")
    turn = legal["decision"] and {"decision": legal["decision"], "moves": legal["suggestions"][0]["moves"]}
    if played := turn and call("moves", turn):
        print(*played["step"]["text"], sep="\n")
    else:  # it is not our turn, or the autopilot was faster
        time.sleep(pause)
print(view["status"], view["result"])
