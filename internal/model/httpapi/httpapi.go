// Package httpapi is what the providers that speak HTTP share: one reading of
// failures, whichever server words them and whichever SDK made the call.
package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/model"
)

// CallTimeout bounds one call. A large model on a laptop can take this long.
const CallTimeout = 20 * time.Minute

// A Server says where a model is.
type Server struct {
	// BaseURL is empty for the maker's own.
	BaseURL string
	Key     string
	Model   string
}

// Client returns an HTTP client that turns every status but success into a
// *model.Error. It follows no redirect, which would take the key and the code
// to a host that the user never named. keyVariable is named in advice.
func Client(keyVariable string) *http.Client {
	return &http.Client{Transport: transport{keyVariable}, Timeout: CallTimeout}
}

type transport struct{ keyVariable string }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil || resp.StatusCode < 300 {
		return resp, err
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16))
	return nil, t.classify(resp, body)
}

// Failure returns the *model.Error in or for an error from a call through Client.
func Failure(err error) *model.Error {
	if failed, ok := errors.AsType[*model.Error](err); ok {
		return failed
	}
	failed := &model.Error{Fault: model.Transient, Message: err.Error(), Next: "Check --base-url, and that the server is running."}
	op, isOp := errors.AsType[*net.OpError](err)
	_, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isOp && (op.Op == "dial" || op.Op == "proxyconnect"):
		failed.FatalIfFirst = true
	case isNetwork || errors.Is(err, io.ErrUnexpectedEOF):
		failed.FatalIfFirst = misconfigured.MatchString(failed.Message)
		failed.MaybeBilled = true
	default:
		return Unreadable(err.Error())
	}
	return failed
}

// Unreadable is the failure of a successful response that holds no reply.
func Unreadable(why string) *model.Error {
	return &model.Error{
		Fault: model.Unusable, Message: "the server's answer is not a reply: " + why,
		Next:         "Check that --base-url is the root of the provider's API; an OpenAI-compatible one usually ends in /v1.",
		FatalIfFirst: true, MaybeBilled: true,
	}
}

var (
	misconfigured = regexp.MustCompile(`tls:|x509:|HTTP response to HTTPS|invalid header`)
	noQuota       = regexp.MustCompile(`insufficient_quota|billing_(hard_limit|not_active|error)|credit balance|insufficient (balance|credits)|usage limit|spend limit`)
	tooLong       = regexp.MustCompile(`context[ _](length|size|window|limit)|(prompt|input) (\(.*\) )?is too (long|large)|request[ _]too[ _]large|too many tokens`)
	noTools       = regexp.MustCompile(`not support (tool|function)|tools? (param|choice) requires|tools.{0,40}not supported|unsupported param(eter)?: '?tools`)
	replyLimit    = regexp.MustCompile(`max_(completion_)?tokens.{0,60}(too large|maximum allowed|at most|less than|valid range)`)
	garbled       = regexp.MustCompile(`failed to parse (input at|tool call)|error parsing tool call`)
	filtered      = regexp.MustCompile(`content[ _](filter|policy|management)|invalid_prompt`)
)

func (t transport) classify(resp *http.Response, body []byte) *model.Error {
	status, text := resp.StatusCode, strings.ToLower(string(body))
	e := &model.Error{Fault: model.Fatal, Message: strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, message(body)), ": ")}
	invalid := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	// llama.cpp and Ollama report some faults of a request as their own.
	rejected := invalid || status == http.StatusInternalServerError
	switch {
	case status < 400:
		e.Message = fmt.Sprintf("HTTP %d: the server redirects to %s", status, resp.Header.Get("Location"))
		e.Next = "If you trust that address, give it as --base-url."
	case status == http.StatusPaymentRequired || noQuota.MatchString(text):
		e.Next = "The account's quota is used up. Add credit, or choose another --model."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		e.Next = fmt.Sprintf("Set %s to a key that may use this model.", t.keyVariable)
	case status == http.StatusNotFound:
		e.Next = "Check the name in --model, that the server has that model, and --base-url."
	case status == http.StatusTooManyRequests && !strings.Contains(text, "request too large"):
		e.Fault, e.RetryAfter = model.Transient, retryAfter(resp.Header)
		e.Next = "Wait for the rate limit to pass, or lower --model-jobs."
	case invalid && replyLimit.MatchString(text):
		e.Fault, e.Next = model.ReplyLimit, "Lower --max-reply-tokens."
	case status == http.StatusRequestEntityTooLarge || status <= 500 && tooLong.MatchString(text):
		e.Fault = model.TooLong
	case rejected && noTools.MatchString(text):
		e.Fault = model.NoTools
	case rejected && garbled.MatchString(text):
		// The server could not read what its own model wrote.
		e.Fault = model.Unusable
	case invalid && strings.Contains(text, "temperature"):
		e.Fault = model.NoTemperature
	case invalid && filtered.MatchString(text):
		e.Fault = model.Unusable
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status >= 500 && status != http.StatusNotImplemented:
		e.Fault, e.RetryAfter = model.Transient, retryAfter(resp.Header)
		e.Next = "The server keeps failing. Try again later, or choose another --model."
	default:
		e.Fault, e.FatalIfFirst = model.Unusable, true
		e.Next = "Check that the server at --base-url offers this model for this purpose."
	}
	return e
}

// message finds the sentence in an error's body.
func message(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message, Detail string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	words := strings.Fields(cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, string(body)))
	// Whole words only: half of an echoed key would escape redaction.
	const most = 60
	if len(words) > most {
		words = append(words[:most], "...")
	}
	return strings.TrimSuffix(strings.Join(words, " "), ".")
}

func retryAfter(header http.Header) time.Duration {
	const day = 24 * 60 * 60 // keeps an absurd value from overflowing
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, day) * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	return 0
}
