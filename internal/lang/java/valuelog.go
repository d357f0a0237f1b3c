package java

import "github.com/darn/darn/internal/lang"

// Old projects are built at old source levels, so this has no lambda and no resource block.
var valueLog = lang.ValueLog{Statement: `try {
	String darnValue;
	try {
		darnValue = java.util.Arrays.deepToString(new Object[] {$X});
		darnValue = darnValue.substring(1, java.lang.Math.min(darnValue.length() - 1, 301));
	} catch (Throwable darnThrown) {
		darnValue = "throws " + darnThrown;
	}
	java.io.OutputStream darnLog = new java.io.FileOutputStream("` + lang.ValueLogPath + `", true);
	darnLog.write(("$N:" + darnValue + "\036").getBytes("UTF-8"));
	darnLog.close();
} catch (java.io.IOException darnFailure) {}`}
