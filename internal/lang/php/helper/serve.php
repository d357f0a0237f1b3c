<?php

// The warm process for PHP programs: forks for each case. It is started by
// serve.sh. The protocol is described in the Go packages script and cases.

declare(strict_types=1);

namespace Darn;

/** @return resource */
function open(string $path, string $mode)
{
    return fopen($path, $mode) ?: throw new \RuntimeException("cannot open $path");
}

/** Messages to and from darn. */
final class Wire
{
    /** @var resource */
    private $requests;
    /** @var resource */
    private $replies;

    public function __construct()
    {
        $this->requests = open('php://fd/3', 'r');
        $this->replies = open('php://fd/4', 'w');
    }

    /** @return list<string> */
    public function receive(): array
    {
        $header = fgets($this->requests) ?: exit(0);
        return array_map(
            fn (string $size): string => (int) $size > 0 ? (string) stream_get_contents($this->requests, (int) $size) : '',
            explode(' ', $header),
        );
    }

    public function send(string ...$fields): void
    {
        fwrite($this->replies, implode(' ', array_map('strlen', $fields)) . "\n" . implode('', $fields));
    }
}

/** The child's side of one run. */
final class Child
{
    /**
     * Carries the numbers of probes, then a word on how the run ended. It closes
     * when the child is gone.
     *
     * @var resource
     */
    public static $lifeline;
    /** @var array<int, true> */
    public static array $reached = [];

    public static function onShutdown(string $path, bool $hurry): void
    {
        $error = error_get_last();
        $type = $error['type'] ?? 0;
        if ($type & (E_PARSE | E_COMPILE_ERROR) && ($error['file'] ?? '') === $path) {
            self::vanish('build');
        }
        if ($hurry) {
            // Registered now, it follows the candidate's own shutdown functions.
            register_shutdown_function(static fn () => self::vanish($type & E_ERROR ? 'fatal' : 'ended'));
        }
    }

    /** Skips the unloading of extensions, which costs more than the fork and the run. */
    private static function vanish(string $how): void
    {
        while (ob_get_level() > 0 && @ob_end_flush()) {
            continue;
        }
        fwrite(self::$lifeline, $how);
        posix_kill(posix_getpid(), SIGKILL);
    }
}

function probe(int $number): void
{
    if (!isset(Child::$reached[$number])) {
        Child::$reached[$number] = true;
        fwrite(Child::$lifeline, "$number ");
    }
}

/** The parent's side of one run: collects its output, and ends it if need be. */
final class Watch
{
    private const MAX_STDERR = 1 << 14;
    private const CHUNK = 1 << 16;
    // PHP writes at every echo. Looking now and then is cheaper than waking for each.
    private const POLL_MICROS = 2000;
    private const WALL_FACTOR = 4;
    private const WALL_FLOOR_MICROS = 2_000_000;

    private string $stdout = '';
    private string $stderr = '';
    private string $notes = '';
    private int $askAt = 0;
    private int $started;

    /**
     * @param resource $lifeline
     * @param resource $out
     * @param resource $err
     */
    public function __construct(private int $pid, private $lifeline, private $out, private $err, private Wire $wire)
    {
        $this->started = (int) hrtime(true);
    }

    /** An empty $expected lets wrong output go on. */
    public function finish(int $budget, int $maxOutput, string $expected): void
    {
        $verdict = null;
        while ($verdict === null && $this->isAlive()) {
            $this->collect();
            if (strlen($this->stdout) > $maxOutput || $this->isDoomed($expected)) {
                $verdict = '0';
            } elseif ($this->isOver($budget)) {
                $verdict = 'timeout';
            }
        }
        if ($verdict !== null) {
            posix_kill($this->pid, SIGKILL);
        }
        pcntl_waitpid($this->pid, $status, 0, $usage);
        posix_kill(-$this->pid, SIGKILL);
        while ($this->collect()) {
            continue;
        }
        $cpu = ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1_000_000
            + $usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec'];
        $probes = rtrim($this->notes, 'a..z');
        $verdict ??= match (substr($this->notes, strlen($probes))) {
            'build' => 'build',
            'fatal' => '255',
            'ended' => '0',
            default => pcntl_wifexited($status) ? (string) pcntl_wexitstatus($status) : 'signal ' . pcntl_wtermsig($status),
        };
        $this->wire->send('done', $verdict, (string) $cpu, $this->stdout, $this->stderr, $probes);
    }

    private function isAlive(): bool
    {
        [$read, $none] = [[$this->lifeline], null];
        if (!stream_select($read, $none, $none, 0, self::POLL_MICROS)) {
            return true;
        }
        $note = (string) fread($this->lifeline, self::CHUNK);
        $this->notes .= $note;
        return $note !== '' && !preg_match('/[a-z]$/', $note);
    }

    private function collect(): bool
    {
        [$out, $err] = [(string) fread($this->out, self::CHUNK), (string) fread($this->err, self::CHUNK)];
        $this->stdout .= $out;
        $this->stderr = substr($this->stderr . $err, -self::MAX_STDERR);
        return $out !== '' || $err !== '';
    }

    private function isDoomed(string $expected): bool
    {
        if ($expected === '' || strlen($this->stdout) < $this->askAt || str_starts_with($expected, $this->stdout)) {
            return false;
        }
        $this->askAt = 2 * strlen($this->stdout);
        $this->wire->send('partial', $this->stdout);
        return $this->wire->receive() === ['stop'];
    }

    /** Without Linux's /proc, the budget is wall time. */
    private function isOver(int $budget): bool
    {
        $wall = ((int) hrtime(true) - $this->started) / 1000;
        if ($wall < $budget) {
            return false;
        }
        return ($this->cpu() ?? $wall) >= $budget || $wall > self::WALL_FLOOR_MICROS + self::WALL_FACTOR * $budget;
    }

    private function cpu(): ?int
    {
        $nanos = (int) @file_get_contents("/proc/$this->pid/schedstat");
        $stat = $nanos > 0 ? false : @file_get_contents("/proc/$this->pid/stat");
        error_clear_last();
        if ($stat === false) {
            return $nanos > 0 ? intdiv($nanos, 1000) : null;
        }
        // User and system time, in hundredths of a second.
        $fields = explode(' ', (string) strrchr($stat, ')'));
        return ((int) $fields[12] + (int) $fields[13]) * 10_000;
    }
}

/** @return resource */
function openOutput(string $name)
{
    $pipe = open(__DIR__ . "/$name", 'r');
    stream_set_blocking($pipe, false);
    stream_set_read_buffer($pipe, 0);
    return $pipe;
}

/** Destructors and generators can still print during shutdown, and only it tells the status given to exit. */
function needsShutdown(string $text, bool $quick): bool
{
    return preg_match('/__destruct|\b(include|require|yield)/i', $text)
        || (!$quick && preg_match('/\b(exit|die)\s*\(\s*[^\s)0]/i', $text));
}

/** Answers darn's requests. Returns only in a child, with the file that it is to run. */
function serve(string $path): string
{
    $wire = new Wire();
    $wire->receive();
    foreach (['pcntl_fork' => 'pcntl', 'posix_kill' => 'posix'] as $function => $extension) {
        if (!function_exists($function)) {
            $wire->send('cold', "this PHP has no $function; install or enable its $extension extension for the fast path");
            exit(0);
        }
    }
    [$input, $program] = [open(__DIR__ . '/stdin', 'w'), open($path, 'w')];
    [$out, $err] = [openOutput('stdout'), openOutput('stderr')];
    $wire->send('ready');
    for ($loaded = null;;) {
        [, $text, $stdin, $expected, $budget, $maxOutput, $mode] = $wire->receive();
        if ($text !== $loaded) {
            overwrite($program, $loaded = $text);
        }
        $quick = $mode === 'quick' || $mode === 'hasty';
        $hurry = !needsShutdown($text, $quick);
        overwrite($input, $stdin);
        rewind(STDIN);
        [$ours, $theirs] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0) ?: exit(1);
        $pid = pcntl_fork();
        if ($pid === 0) {
            posix_setpgid(0, 0);
            Child::$lifeline = $theirs;
            register_shutdown_function([Child::class, 'onShutdown'], $path, $hurry);
            $GLOBALS['argv'] = $_SERVER['argv'] = [$path];
            $GLOBALS['argc'] = $_SERVER['argc'] = 1;
            $_SERVER['SCRIPT_FILENAME'] = $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = $path;
            return $path;
        }
        if ($pid < 0) {
            exit(1);
        }
        fclose($theirs);
        (new Watch($pid, $ours, $out, $err, $wire))->finish((int) $budget, (int) $maxOutput, $quick ? $expected : '');
        fclose($ours);
    }
}

/** @param resource $file */
function overwrite($file, string $text): void
{
    rewind($file);
    fwrite($file, $text);
    ftruncate($file, strlen($text));
}

// At the top level, so that the candidate's variables are globals.
require serve($argv[1]);
