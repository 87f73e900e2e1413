"""Logs in to the shop, waits for a line on stdin, and prints what the shop then shows."""

import json
import sys

from playwright.sync_api import sync_playwright

cdp_url, shop_url = sys.argv[1:]

with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(cdp_url)
    context = browser.contexts[0]
    titles = [page.title() for page in context.pages]
    page = context.new_page()
    page.goto(shop_url)
    page.get_by_label("User").fill("ada")
    page.get_by_label("Password").fill("correct horse 7")
    page.get_by_role("button", name="Log in").click()
    page.get_by_text("Hello ada").wait_for()
    print(json.dumps({"titles": titles, "cookies": [cookie["name"] for cookie in context.cookies()]}), flush=True)

    sys.stdin.readline()
    print(json.dumps({"text": page.get_by_role("listitem").text_content()}), flush=True)
    browser.close()
