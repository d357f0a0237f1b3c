package ruby

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "-> { $X }", Statement: "$X;", Lines: `::File.binread("$PATH").count("\n")`, Catches: true,
	Helper: `def $NAME(mark, *getters)
  counts = ($darn_counts ||= Hash.new(0))
  return false if $LIMIT > 0 && (counts[mark] += 1) > $LIMIT
  words = getters.map do |get|
    v = get.call
    next "o #{v.inspect[0, $WIDTH]}" if $WIDTH > 0
    case v
    when nil then "z"
    when true then "t"
    when false then "f"
    when Integer, Float then v.to_f.to_s
    when String then "s#{v.size}:#{v[0, 20].unpack1("H*")}"
    when Array, Hash then "l#{v.size}"
    else "o"
    end
  rescue StandardError, SystemStackError => error
    $WIDTH > 0 ? "e #{error.class}: #{error.message[0, $WIDTH]}" : "e"
  end
  File.write("$PATH", "\n" + ["@darn #{mark}", *words].join(" ").b.tr("\n", " ") + "\n", mode: "ab")
  false
end`,
}
