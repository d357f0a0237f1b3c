from basket import checkout, line_total, shipping


def test_small_line():
    assert line_total(250, 9) == 2250


def test_bulk_discount():
    assert line_total(100, 10) == 900


def test_light_parcel():
    assert shipping(4999, 1) == 400


def test_heavy_parcel():
    assert shipping(1000, 5) == 850


def test_coupon():
    assert checkout([(1000, 2, 1), (500, 1, 3)], coupon=700) == 2650


def test_large_order_ships_free():
    assert checkout([(3000, 2, 4)]) == 6000


def test_free_shipping_starts_at_the_threshold():
    assert checkout([(2500, 2, 1)]) == 5000
