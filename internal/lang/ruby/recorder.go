package ruby

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "-> { $X }", Catches: true,
	Helper: `def $NAME(mark, *getters)
  counts = ($darn_counts ||= Hash.new(0))
  return false if (counts[mark] += 1) > $LIMIT
  words = getters.map do |get|
    case v = get.call
    when nil then "z"
    when true then "t"
    when false then "f"
    when Integer, Float then v.to_f.to_s
    when String then "s#{v.size}:#{v[0, 20].unpack1("H*")}"
    when Array, Hash then "l#{v.size}"
    else "o"
    end
  rescue StandardError
    "e"
  end
  File.write("$PATH", "\n@darn #{mark} #{words.join(" ")}\n", mode: "a")
  false
end`,
}
