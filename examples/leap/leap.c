/* Reads a year and a month, and prints how many days the month has. */
#include <stdio.h>

static int is_leap(int year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 != 0);
}

int main(void) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year, month;
    if (scanf("%d %d", &year, &month) != 2) {
        return 1;
    }
    printf("%d\n", days[month - 1] + (month == 2 && is_leap(year)));
    return 0;
}
