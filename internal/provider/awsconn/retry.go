package awsconn

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
)

const (
	// defaultAttempts is the official provider's number.
	defaultAttempts = 25
	// unreachableAttempts is for errors that seldom go away on a retry.
	unreachableAttempts = 4
	longestBackoff      = 10 * time.Second
)

// The zero retryPolicy is the SDK's own, of three attempts. The clients that
// fetch a profile's credentials get that one.
type retryPolicy struct {
	attempts, tokens int
	adaptive         bool
}

// retryPolicy takes what the block leaves open from the environment, then from
// the profile. sources holds both, in that order.
func (s *settings) retryPolicy(sources []any) retryPolicy {
	attempts, mode := s.maxAttempts, aws.RetryMode(s.retryMode)
	for _, source := range sources {
		switch source := source.(type) {
		case config.EnvConfig:
			attempts, mode = cmp.Or(attempts, source.RetryMaxAttempts), cmp.Or(mode, source.RetryMode)
		case config.SharedConfig:
			attempts, mode = cmp.Or(attempts, source.RetryMaxAttempts), cmp.Or(mode, source.RetryMode)
		}
	}
	return retryPolicy{attempts: cmp.Or(attempts, defaultAttempts), tokens: s.retryTokens, adaptive: mode == aws.RetryModeAdaptive}
}

func (p *retryPolicy) retryer() aws.Retryer {
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts, o.Backoff, o.RateLimiter = p.attempts, retry.BackoffDelayerFunc(retryDelay), ratelimit.None
		// S3 says this while another setting of the same bucket is being written.
		o.Retryables = append(o.Retryables, retry.RetryableErrorCode{Codes: map[string]struct{}{"OperationAborted": {}}})
		if p.tokens > 0 {
			o.RateLimiter = ratelimit.NewTokenRateLimit(uint(p.tokens))
		}
	}
	if p.adaptive {
		return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = append(o.StandardOptions, standard) })
	}
	return retry.NewStandard(standard)
}

// retryDelay backs off with jitter, so that throttled callers spread out. It
// gives up early on a server that cannot be reached, or never answers.
func retryDelay(attempt int, err error) (time.Duration, error) {
	if attempt >= unreachableAttempts && (isUnreachable(err) || isUntrusted(err) || errors.Is(err, context.DeadlineExceeded)) {
		return 0, err
	}
	delay := backoff(attempt, longestBackoff)
	return delay + rand.N(delay), nil
}
