"""An agent loop on the Python client: look, decide, act, until done.

Run it as `python3 examples/agent.py URL_OF_shop.html`, after `pip install ./clients/python`.
"""

import re
import sys

import tabwire


def decide(snapshot):
    """Stands where a model would: reads the snapshot, and returns the next method and its params, or None."""
    if "on its way" in snapshot:
        return None
    city = re.search(r'\[(\d+)\] textbox "City"(.*)', snapshot)
    if "value=" not in city[2]:
        return "fill", {"ref": int(city[1]), "value": "Tromsø"}
    return "click", {"ref": int(re.search(r'\[(\d+)\] button "Order"', snapshot)[1])}


with tabwire.connect(role="agent") as client, client.session() as session:
    tab = session.tab
    tab.navigate(sys.argv[1])
    for _ in range(10):
        step = decide(tab.snapshot()["text"])
        if not step:
            break
        method, params = step
        print(method, getattr(tab, method)(**params, settle=True)["changes"], sep="\n")
