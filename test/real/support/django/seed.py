"""Fills the database with made-up data, and an administrator whose name and password are the arguments."""

import sys
from datetime import date, timedelta
from itertools import product

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)
get_user_model().objects.create_superuser(sys.argv[1], password=sys.argv[2])

Customer, Product, Order = (apps.get_model("shop", name).objects for name in ("Customer", "Product", "Order"))

customers = [
    Customer.create(name=f"{tree} {trade}", email=f"{tree}.{trade}@example.com".lower())
    for tree, trade in product(
        ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Rowan"], ["Bakery", "Garage", "School", "Studio"]
    )
]
products = [
    Product.create(name=f"{colour} {thing}", price=10 + index, stock=20)
    for index, (colour, thing) in enumerate(product(["Blue", "Green", "Red"], ["chair", "desk", "lamp", "shelf"]))
]
for index, customer in enumerate(customers):
    order = Order.create(
        reference=f"A-{101 + index}",
        customer=customer,
        status="paid" if index % 3 else "unpaid",
        due=date(2030, 1, 1) + timedelta(days=index),
    )
    order.line_set.create(product=products[index % len(products)], quantity=1 + index % 4)
