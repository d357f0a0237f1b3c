package shop;

class Cart {
  static int total(int price) {
    return Calc.add(price, 1);
  }
}
