# frozen_string_literal: true

require_relative 'darn_wire'

# The warm process for Ruby programs: compiles a candidate once, and forks for
# each case. The protocol is described in the Go packages script and cases.
module DarnHelper
  # The parent's side of one run: collects its output, and ends it if need be.
  class Watch
    BUFFER_SIZE = 1 << 16
    BUFFER = String.new(capacity: BUFFER_SIZE)
    MAX_STDERR = 1 << 14

    # The child holds the writing end of probes until it ends, whatever it closes.
    def initialize(pid, pipes, wire)
      @child = Child.new(pid)
      @out, @err, @probes = @open = pipes.dup
      @wire = wire
      @text = pipes.to_h { |pipe| [pipe, ''.b] }
      @ask_at = 0
    end

    # Returns the status, stdout, stderr and probes. Expected is nil for a run
    # that is not to be stopped at wrong output.
    def finish(budget, max_output, expected)
      verdict = nil
      while !verdict && @open.include?(@probes)
        left = @child.left(budget)
        next verdict = 'timeout' if left <= 0

        collect(left.clamp(0.001, 0.05))
        verdict = 0 if @text[@out].bytesize > max_output || (expected && doomed?(expected))
      end
      status = @child.reap
      nil while @text[@out].bytesize <= max_output && collect(0)
      [verdict || status.exitstatus || "SIG#{Signal.signame(status.termsig)}", *@text.values]
    end

    private

    def collect(timeout)
      ready, = IO.select(@open, nil, nil, timeout) unless @open.empty?
      ready&.each do |pipe|
        pipe.read_nonblock(BUFFER_SIZE, BUFFER, exception: false) ? @text[pipe] << BUFFER : @open.delete(pipe)
      end
      @text[@err] = @text[@err].byteslice(-MAX_STDERR, MAX_STDERR) if @text[@err].bytesize > 2 * MAX_STDERR
      ready
    end

    def doomed?(expected)
      output = @text[@out]
      return false if !@open.include?(@probes) || output.bytesize < @ask_at || expected.start_with?(output)

      @ask_at = 2 * output.bytesize
      @wire.reply('partial', output)
      @wire.receive == ['stop']
    end
  end

  # Answers darn's requests.
  class Server
    # Libraries that only define things, and so can be loaded before the fork.
    PRELOADABLE = %w[
      bigdecimal bigdecimal/util date digest digest/md5 forwardable json matrix ostruct pp prime set stringio strscan time
    ].freeze

    QUICK_MODES = %w[quick hasty].freeze

    def initialize(path)
      @path = path
      @wire = Wire.new($stdin.dup, $stdout.dup)
      @input = File.open(File.join(__dir__, 'input'), 'w+b')
      $stdin.reopen(@input.path, 'r')
      $PROGRAM_NAME = path
    end

    def serve
      return @wire.reply('cold', 'this Ruby cannot fork') unless Process.respond_to?(:fork) && defined?(RubyVM)

      preload(@wire.receive[1])
      # Registered first, so it runs after the candidate's own handlers.
      at_exit { leave($!) if @child }
      GC.start
      @wire.reply('ready')
      answer(*@wire.receive) while @wire
    end

    private

    def required(text)
      text.scan(/^(?:\$darn_probe\[\d+\];)?require[ (]*["']([\w\/]+)["']/).flatten
    end

    def preload(text)
      @preloaded = (required(text) & PRELOADABLE).select do |name|
        require name
        true
      rescue LoadError
        false
      end
    end

    def compile(text)
      return if text == @text

      @text = text
      @refusal = nil
      @refusal = ['cold', 'the program no longer requires a library that is loaded'] unless (@preloaded - required(text)).empty?
      verbose = $VERBOSE
      begin
        $VERBOSE = nil
        @code = RubyVM::InstructionSequence.compile(text.dup.force_encoding(Encoding::UTF_8), @path, @path)
      rescue SyntaxError, ArgumentError, EncodingError => e
        @refusal = ['build', e.message]
      ensure
        $VERBOSE = verbose
      end
    end

    def answer(_, text, input, expected, budget, max_output, mode)
      compile(text)
      return @wire.reply('done', @refusal[0], 0, '', @refusal[1]) if @refusal

      @input.pwrite(input, 0)
      @input.truncate(input.bytesize)
      $stdin.sysseek(0)
      readers, writers = Array.new(3) { IO.pipe }.transpose
      before = children_cpu
      pid = fork { run(*writers, mode) }
      writers.each(&:close)
      expected = nil if !QUICK_MODES.include?(mode) || expected.empty?
      status, *texts = Watch.new(pid, readers, @wire).finish(budget.to_i / 1e6, max_output.to_i, expected)
      readers.each(&:close)
      @wire.reply('done', status, ((children_cpu - before) * 1e6).round, *texts)
    end

    def children_cpu
      times = Process.times
      times.cutime + times.cstime
    end

    # The rest runs in the child.

    def run(out, err, probes, mode)
      @child = true
      @quick = QUICK_MODES.include?(mode)
      Process.setpgid(0, 0)
      probes.autoclose = false
      $. = 0
      STDOUT.reopen(out).sync = false
      STDERR.reopen(err)
      $darn_probe = Hash.new { |seen, probe| seen[probe] = probes.syswrite("#{probe} ") } if mode == 'cover'
      define_data if @text.include?('__END__')
      @code.eval
    end

    def define_data
      _, marker, data = @text.partition(/^__END__\r?\n/)
      return if marker.empty?

      File.binwrite("#{@input.path}.data", data)
      Object.const_set(:DATA, File.open("#{@input.path}.data", 'r:UTF-8'))
    end

    def describe(error)
      return error.full_message(highlight: false) unless @quick

      # The message of a NameError has suggestions, which take longer than most runs.
      error.is_a?(NameError) ? error.class.name : "#{error.class}: #{error.message}"
    end

    # Ends as Ruby would, without freeing every object first.
    def leave(error)
      status = error ? 1 : 0
      if error.is_a?(SystemExit)
        status = error.status
      elsif error
        STDERR.write(describe(error))
      end
      [$stdout, STDOUT].each { |stream| stream.flush if stream.is_a?(IO) && !stream.closed? }
      # Only Ruby's own ending flushes the streams that a program opened.
      exit!(status) unless @text.match?(/\b(IO|File|open|dup|clone)\b/) && !error
    end
  end
end

DarnHelper::Server.new(ARGV.shift).serve
