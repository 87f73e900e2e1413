"""Turns on the admin's own widgets: search, filters, pages, actions, an editable list, autocomplete and inline rows."""

from django.contrib import admin

from .models import Customer, Line, Order, Product


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["name", "email"]
    search_fields = ["name"]
    list_per_page = 10


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "price", "stock", "on_sale"]
    list_editable = ["price", "stock", "on_sale"]


class LineInline(admin.TabularInline):
    model = Line
    extra = 1


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    list_display = ["reference", "customer", "status", "due", "shipped"]
    list_filter = ["status", "shipped"]
    list_per_page = 10
    search_fields = ["reference", "customer__name"]
    autocomplete_fields = ["customer"]
    inlines = [LineInline]
    actions = ["ship"]
    fieldsets = [
        (None, {"fields": ["reference", "customer", "status", "due"]}),
        ("Delivery", {"fields": ["shipped", "note"], "classes": ["collapse"]}),
    ]

    @admin.action(description="Mark selected orders as shipped")
    def ship(self, request, queryset):
        self.message_user(request, f"Orders shipped: {queryset.update(shipped=True)}.")
