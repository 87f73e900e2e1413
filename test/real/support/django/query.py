"""Runs one SQL statement with a JSON list of values, and prints its rows as JSON."""

import json
import os
import sqlite3
import sys

with sqlite3.connect(os.environ["SHOP_DATABASE"], timeout=30) as database:
    database.row_factory = sqlite3.Row
    rows = database.execute(sys.argv[1], json.loads(sys.argv[2]))
    print(json.dumps([dict(row) for row in rows]))
