package think

import "github.com/darn/darn/internal/model/pool"

// builtIn stands in for an empty pool. Both were written for darn and come from
// no benchmark. One lacks a case and one has a slip, the two usual kinds of bug.
var builtIn = []pool.Example{
	{
		Origin: "built-in/shorten", Language: "java",
		Buggy: `static String shorten(String title, int width) {
    return title.substring(0, width - 3) + "...";
}`,
		Failure: "Test shortTitleIsKept ends in an error.\n```\nStringIndexOutOfBoundsException: begin 0, end 17, length 5\n```",
		Explanation: `1. The function should fit a title into width characters, and mark a cut with three dots.
2. The test gives a title of 5 characters and a width of 20, so substring(0, 17) reads past its end.
3. The cause is that the code always cuts. A title that fits needs neither a cut nor dots.
4. Returning such a title unchanged covers every length up to width, and longer titles behave as before.`,
		Fixed: `static String shorten(String title, int width) {
    if (title.length() <= width) {
        return title;
    }
    return title.substring(0, width - 3) + "...";
}`,
	},
	{
		Origin: "built-in/page", Language: "python",
		Buggy: `def page(rows, number, size):
    """Return one page of rows. The first page is number 1."""
    start = number * size
    return rows[start:start + size]`,
		Failure: "Test test_first_page fails.\nExpected: ['a', 'b']\nActual: ['c', 'd']",
		Explanation: `1. Pages are numbered from 1, so page 1 should start at index 0.
2. With number 1 and size 2, start is 2, and the test gets the second page.
3. The cause is that start counts the pages up to and including this one. It should count those before it, number - 1.
4. With that, page 1 starts at 0 and page 2 at size, and the slice's length is unchanged.`,
		Fixed: `def page(rows, number, size):
    """Return one page of rows. The first page is number 1."""
    start = (number - 1) * size
    return rows[start:start + size]`,
	},
}
