package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CartTest {
  @Test
  @DisplayName("postage is added")
  void totals() {
    assertEquals(3, Cart.total(2));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void addsToZero(int n) {
    assertEquals(n, Calc.add(0, n));
  }

  @Test
  @Disabled
  void later() {}

  @Nested
  class Setting {
    @Test
    void isTheBuilds() {
      assertEquals("corner Ely", System.getProperty("shop.name") + " " + System.getProperty("shop.town"));
      assertTrue(new File("src/main/java/shop/Cart.java").exists());
    }
  }
}
