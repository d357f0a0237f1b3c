# frozen_string_literal: true

require_relative "darn_wire"

# The fast path of a project. The user's own command stops where its tests would
# start, or before it loads one of the plan's "stop" files. From there it forks
# for each trial. The protocol is described in screen.go.
module DarnScreen
  PLAN = DarnReport::PLAN
  ROOT = DarnReport::ROOT

  class << self
    def start
      @loaded = []
      @swapper = Swapper.new if PLAN.key?("serve") && !PLAN.key?("stop")
      RubyVM::InstructionSequence.define_singleton_method(:load_iseq) { |path| DarnScreen.loading(path) }
    end

    # @param path [String] a file that Ruby is about to read
    # @return [nil] which has Ruby compile the file itself
    def loading(path)
      path = File.expand_path(path).b
      return unless PLAN.key?("serve") && path.start_with?(ROOT.b)

      name = path.delete_prefix(ROOT.b)
      if PLAN.fetch("stop", []).include?(name)
        serve
      elsif !name.start_with?("vendor/")
        @loaded << name
      end
      nil
    end

    # Runs the plan's checks in their order, and never returns.
    # @param tests [Hash{String => Array}] the group and the test for each id
    # @yieldparam group [Class]
    # @yieldparam chosen [Array] some of its tests
    def run(tests)
      loading($PROGRAM_NAME) if File.file?($PROGRAM_NAME)
      @swapper&.survey
      serve if PLAN.key?("serve")
      @swapper&.swap(PLAN["swap"])
      ids = PLAN.key?("all") ? tests.keys : PLAN["check"]
      chosen = (ids - PLAN["done"]).filter_map { |id| tests[id] }
      chosen.chunk(&:first).each { |group, pairs| yield group, pairs.map(&:last) }
      exit!(0)
    end

    private

    # Returns only in a fork, which then has a trial's plan.
    def serve
      wire = DarnHelper::Wire.new(IO.new(8), IO.new(9, "w"))
      wire.receive
      GC.start
      wire.reply("ready", Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID), *@loaded)
      loop do
        DarnReport.read_plan(plan = wire.receive[1])
        reader, writer = IO.pipe
        pid = fork or return enter(plan, writer)
        writer.close
        wire.reply(*Watch.new(pid, reader).finish)
        reader.close
      end
    end

    def enter(plan, output)
      Process.setpgid(0, 0)
      [STDOUT, STDERR, DarnReport::OUT].each { |stream| stream.reopen(output).sync = true }
      # This may be Bundler or Rake, which has yet to start the process that runs the tests.
      File.binwrite(ENV.fetch("DARN_RUBY_PLAN"), plan) unless @swapper
    end
  end

  # The parent's side of one trial: collects its events, and ends it if need be.
  class Watch
    MAX_TEXT = 1 << 14
    BUFFER = String.new(capacity: 1 << 16)

    # @param pid [Integer]
    # @param output [IO]
    def initialize(pid, output)
      @child = DarnHelper::Child.new(pid)
      @output = output
      @events, @text, @partial = Array.new(3) { "".b }
      @budgets = PLAN["check"].zip(PLAN["budget"]).to_h
      @budget = PLAN["load"].first.to_f
    end

    # @return [Array<String>] the status, the events, and the end of the other output
    def finish
      left = 1
      nil while (left = @child.left(@budget)).positive? && collect(left.clamp(0.001, 0.05))
      status = @child.reap
      [left.positive? ? status.exitstatus || "SIG#{Signal.signame(status.termsig)}" : "timeout", @events, @text + @partial]
    end

    private

    # A process that a test left behind may keep the pipe open.
    def collect(timeout)
      return !@child.ended? || IO.select([@output], nil, nil, 0) unless IO.select([@output], nil, nil, timeout)
      return lingers? unless @output.read_nonblock(1 << 16, BUFFER, exception: false)

      *lines, @partial = (@partial + BUFFER).split("\n", -1)
      lines.each { |line| read(line) }
      @partial = last(@partial, 8 * MAX_TEXT)
      @text = last(@text, MAX_TEXT)
    end

    # Ruby closes its streams a moment before it ends.
    def lingers?
      sleep 0.0002 unless @child.ended?
      !@child.ended?
    end

    def last(text, size)
      text.bytesize > 2 * size ? text.byteslice(-size, size) : text
    end

    def read(line)
      text, mark, event = line.partition("\x16darn ")
      return @text << text << "\n" if mark.empty?

      @events << mark << event << "\n"
      kind, id = event.split(" ", 3)
      budget = kind == "begin" ? @budgets[id.to_s.unpack1("m")] || PLAN.fetch("all", []).first : PLAN["load"].first
      @budget = budget.to_f
      @child.restart_clocks
    end
  end

  # Replaces methods of the loaded project.
  class Swapper
    Name = Struct.new(:owner, :name, :visibility, :body)
    BODY = Module.instance_method(:instance_method)
    LISTS = %i[public protected private].to_h { |visibility| [visibility, Module.instance_method(:"#{visibility}_instance_methods")] }

    def initialize
      @take = DarnReport.take_over_coverage(methods: true)
    end

    # Finds every name of each of the project's methods. One that has run already
    # is left out, since the loaded state may hold what it gave.
    def survey
      @names = Hash.new { |names, place| names[place] = [] }
      ObjectSpace.each_object(Module).reject(&:singleton_class?).each { |owner| [owner, (class << owner; self; end)].each { |side| note(side) } }
      @take.call.each do |file, counts|
        counts[:methods].each { |(_, _, line), calls| @names.delete([file.b, line]) if calls.positive? }
      end
    end

    # @param swaps [Array<String>] a file, the line of a definition, and code that defines it again
    def swap(swaps)
      $VERBOSE = nil
      swaps.each do |swap|
        file, line, code = swap.split("\0", 3)
        path = ROOT.b + file
        names = @names.fetch([path, line.to_i]) { give_up("deferred") }
        compile(code, path).eval
        rename(names)
      end
    end

    private

    def note(owner)
      LISTS.each do |visibility, list|
        list.bind(owner).call(false).each do |name|
          body = BODY.bind(owner).call(name)
          file, line = body.source_location
          @names[[file.b, line]] << Name.new(owner, name, visibility, body) if file&.start_with?(ROOT)
        rescue NameError
          next
        end
      end
    end

    def compile(code, path)
      path, code = [path, code].map { |text| text.dup.force_encoding(Encoding::UTF_8) }
      RubyVM::InstructionSequence.compile(code, path, path)
    rescue SyntaxError => e
      give_up("broken", e.message)
    end

    # Aliases, and the copies that module_function makes, follow the new definition.
    def rename(names)
      defined = names.find { |n| n.name == n.body.original_name && BODY.bind(n.owner).call(n.name) != n.body }
      # Otherwise the method has a new name, or a wrapper had taken its place.
      give_up("deferred") unless defined
      body = BODY.bind(defined.owner).call(defined.name)
      names.select { |n| n.body.original_name == defined.name }.each do |n|
        n.owner.send(:define_method, n.name, body) unless n.equal?(defined)
        n.owner.send(n.visibility, n.name)
      end
    end

    def give_up(*event)
      DarnReport.emit(*event)
      exit!(0)
    end
  end

  # Wraps Minitest's singleton class.
  module MinitestRun
    # Stands in for the threads that run parallel tests.
    module Inline
      def self.<<(job)
        job[0].new(job[1]).run
      end
    end

    def __run(*)
      tests = Minitest::Runnable.runnables.flat_map { |group| group.runnable_methods.map { |name| ["#{group.name}##{name}".b, [group, name]] } }
      Minitest.parallel_executor = Inline
      DarnScreen.run(tests.to_h) do |group, names|
        group.define_singleton_method(:runnable_methods) { names.dup }
        group.send(group.respond_to?(:run_suite) ? :run_suite : :run, Minitest::CompositeReporter.new, {})
      end
    end

    # Its name since minitest 6.
    alias run_all_suites __run
  end

  # Wraps RSpec::Core::Runner.
  module RSpecRun
    def run_specs(groups)
      examples = groups.flat_map(&:descendants).flat_map(&:filtered_examples)
      tests = examples.to_h { |example| [example.id.delete_prefix("./").b, [example.example_group, example]] }
      RSpec::Core::ExampleGroup.singleton_class.prepend(RSpecChoice)
      preload
      reporter = RSpec::Core::Reporter.new(RSpec.configuration)
      RSpec.configuration.with_suite_hooks do
        DarnScreen.run(tests) do |group, chosen|
          RSpecChoice.examples = chosen
          group.parent_groups.last.run(reporter)
        end
      end
    end

    private

    # Each fork would load these again.
    def preload
      RSpec::Matchers::BuiltIn.constants.each { |name| RSpec::Matchers::BuiltIn.const_get(name) } if defined?(RSpec::Matchers::BuiltIn)
      RSpec::Support::Differ if RSpec::Support.autoload?(:Differ)
    end
  end

  # Prepended to RSpec::Core::ExampleGroup's singleton class. It hides all but some examples of one group.
  module RSpecChoice
    singleton_class.attr_accessor :examples
    AS_GIVEN = Object.new.tap { |ordering| ordering.define_singleton_method(:order) { |items| items } }

    def filtered_examples
      RSpecChoice.examples.select { |example| example.example_group.equal?(self) }
    end

    def descendant_filtered_examples
      RSpecChoice.examples.select { |example| example.example_group <= self }
    end

    def children
      RSpecChoice.examples ? super.select { |child| child.descendant_filtered_examples.any? } : super
    end

    def ordering_strategy
      AS_GIVEN
    end
  end
end
