# frozen_string_literal: true

# What the warm processes for programs and for projects share.
module DarnHelper
  # Messages to and from darn, framed as the Go package wire describes.
  class Wire
    # @param requests [IO]
    # @param replies [IO]
    def initialize(requests, replies)
      @requests = requests.binmode
      @replies = replies.binmode
      @replies.sync = true
    end

    # @return [Array<String>]
    def receive
      header = @requests.gets or exit!(0)
      header.split.map { |size| @requests.read(size.to_i) }
    end

    def reply(*fields)
      fields = fields.map { |field| field.to_s.b }
      @replies.write("#{fields.map(&:bytesize).join(' ')}\n#{fields.join}")
    end
  end

  # A fork that leads its own process group, and its clocks.
  class Child
    CLOCK = Process.method(:clock_gettime)
    # The limit for a candidate that blocks, as in a cold run.
    WALL_FACTOR = 4
    WALL_FLOOR = 2.0

    # @param pid [Integer]
    def initialize(pid)
      @pid = pid
      @cpu = 0
      @wall = wall
    end

    def restart_clocks
      @wall = wall
      @cpu = cpu || 0
    end

    # @param budget [Float] seconds of CPU time
    # @return [Float] how many of them remain
    def left(budget)
      waited = wall - @wall
      return 0 if waited > WALL_FLOOR + (WALL_FACTOR * budget)

      used = cpu
      budget - (used ? used - @cpu : waited)
    end

    # @return [Boolean]
    def ended?
      !(@status ||= Process.wait2(@pid, Process::WNOHANG)&.last).nil?
    end

    # Ends the child and all that it started.
    # @return [Process::Status]
    def reap
      begin
        Process.kill(:KILL, -@pid)
      rescue SystemCallError
        Process.kill(:KILL, @pid) unless @status
      end
      @status ||= Process.wait2(@pid).last
    end

    private

    def wall
      CLOCK.call(Process::CLOCK_MONOTONIC)
    end

    # Only Linux has a clock for the CPU time of another process.
    def cpu
      CLOCK.call((~@pid << 3) | 2) if RUBY_PLATFORM.include?('linux')
    rescue SystemCallError
      nil
    end
  end
end
