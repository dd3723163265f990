"""Runs the cells in a JSON file in a Jupyter kernel, and prints what each wrote, as JSON."""

import json
import sys
from pathlib import Path

from jupyter_client.manager import run_kernel


def outputs_of(client, cell):
    outputs = {"stdout": "", "stderr": "", "error": ""}

    def note(message):
        content = message["content"]
        if message["msg_type"] == "stream":
            outputs[content["name"]] += content["text"]
        elif message["msg_type"] == "error":
            outputs["error"] = content["evalue"]

    client.execute_interactive(cell, output_hook=note, timeout=120)
    return outputs


with run_kernel() as client:
    print(json.dumps([outputs_of(client, at) for at in json.loads(Path(sys.argv[1]).read_text())]))
