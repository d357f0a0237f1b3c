"""Prices a shopping basket, in cents."""

FREE_SHIPPING_FROM = 5000


def line_total(price, quantity):
    total = price * quantity
    if quantity >= 10:
        total -= total // 10
    return total


def shipping(subtotal, weight):
    if subtotal > FREE_SHIPPING_FROM:
        return 0
    extra_kilos = max(0, weight - 2)
    return 400 + 150 * extra_kilos


def checkout(lines, coupon=0):
    subtotal = 0
    weight = 0
    for price, quantity, kilos in lines:
        subtotal += line_total(price, quantity)
        weight += quantity * kilos
    subtotal = max(0, subtotal - coupon)
    return subtotal + shipping(subtotal, weight)
