// Package awsconn turns the provider's `aws` block into clients, when a
// resource first needs one.
package awsconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform.local/asplanned/internal/provider/tfvalue"
)

// ErrUnknown means that the block depends on values that are known only after
// apply. Guessing could reach another account.
var ErrUnknown = errors.New("the provider's aws block depends on values that are not known until apply")

var errNoRegion = errors.New("no region is set: set region in the provider's aws block or on the resource, or AWS_REGION")

// A Connection is the `aws` block of one provider configuration. Its zero value
// is ready for Configure.
type Connection struct {
	// current is nil while the block is unknown.
	current atomic.Pointer[configured]
}

type configured struct {
	settings settings
	region   lazy[string]
	login    lazy[Session]
}

// Configure records what the block says. It reads no file and opens no connection.
func (c *Connection) Configure(_ context.Context, config tfsdk.Config) diag.Diagnostics {
	c.current.Store(nil)
	block := tfvalue.Of(config.Raw).Get(BlockName)
	if !isConnectionKnown(block) {
		return nil
	}
	s, err := readSettings(block)
	if err != nil {
		return diag.Diagnostics{diag.NewAttributeErrorDiagnostic(path.Root(BlockName), "Invalid aws block", err.Error())}
	}
	c.current.Store(&configured{settings: s.withEnvironment()})
	return nil
}

// isConnectionKnown reports whether every argument that affects the connection is known.
// Default tags often hold timestamp(), which is unknown in every plan.
func isConnectionKnown(block tfvalue.Value) bool {
	for name, value := range block.Fields() {
		if name != "default_tags" && name != "ignore_tags" && !value.IsFullyKnown() {
			return false
		}
	}
	return block.IsKnown()
}

// DefaultRegion returns the region of resources that set none. It needs no
// credentials.
func (c *Connection) DefaultRegion(ctx context.Context) (string, error) {
	current := c.current.Load()
	if current == nil {
		return "", ErrUnknown
	}
	return current.region.get(ctx, func() (string, error) { return current.settings.findRegion(ctx) })
}

// Open returns a session in a region, or in the default one for "". The first
// call finds the credentials and checks the account.
func (c *Connection) Open(ctx context.Context, region string) (Session, error) {
	current := c.current.Load()
	if current == nil {
		return Session{}, ErrUnknown
	}
	if region == "" {
		var err error
		if region, err = c.DefaultRegion(ctx); err != nil {
			return Session{}, err
		}
	}
	if err := c.CheckRegion(region); err != nil {
		return Session{}, err
	}
	session, err := current.login.get(ctx, func() (Session, error) { return current.settings.login(ctx, region) })
	session.Region = region
	return session, err
}

// CheckAccount signs in if the block allows or forbids accounts, so that a plan
// which reads nothing is held to them too.
func (c *Connection) CheckAccount(ctx context.Context, region string) error {
	current := c.current.Load()
	if current == nil || len(current.settings.allowedAccounts)+len(current.settings.forbiddenAccounts) == 0 {
		return nil
	}
	_, err := c.Open(ctx, region)
	return err
}

var regionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`) })

// CheckRegion refuses what cannot be the name of an AWS region. It goes by
// shape, since a list would shut out each new region.
func (c *Connection) CheckRegion(region string) error {
	if current := c.current.Load(); current == nil || current.settings.skipRegionCheck || regionPattern().MatchString(region) {
		return nil
	}
	return fmt.Errorf("%q is not the name of an AWS region, such as eu-west-1: correct it, or set skip_region_validation", region)
}

// login signs in. fallbackRegion serves STS when the provider has no region.
func (s *settings) login(ctx context.Context, fallbackRegion string) (Session, error) {
	config, err := s.load(ctx, fallbackRegion)
	if err != nil {
		return Session{}, err
	}
	if config.Credentials, err = s.credentials(ctx, config); err != nil {
		return Session{}, err
	}
	session := Session{settings: s, config: config}
	if !s.asksForAccount() {
		return session, nil
	}
	caller, err := sts.NewFromConfig(config, s.stsOptions).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return Session{}, fmt.Errorf("checking the credentials with STS "+
			"(for a store without it, set skip_credentials_validation and skip_requesting_account_id): %w", err)
	}
	session.Account = aws.ToString(caller.Account)
	return session, s.checkAccount(session.Account)
}

func (s *settings) checkAccount(account string) error {
	if slices.Contains(s.forbiddenAccounts, account) {
		return fmt.Errorf("the credentials belong to account %s, which is in forbidden_account_ids", account)
	}
	if len(s.allowedAccounts) > 0 && !slices.Contains(s.allowedAccounts, account) {
		return fmt.Errorf("the credentials belong to account %s, which is not in allowed_account_ids", cmp.Or(account, "(unnamed)"))
	}
	return nil
}

// lazy computes a value once for all resources. It keeps a failure too, unless
// that came from the caller giving up.
type lazy[T any] struct {
	turn  Turnstile
	done  bool
	value T
	err   error
}

func (l *lazy[T]) get(ctx context.Context, compute func() (T, error)) (value T, err error) {
	leave, err := l.turn.Enter(ctx, "")
	if err != nil {
		return value, err
	}
	defer leave()
	if !l.done {
		l.value, l.err = compute()
		l.done = l.err == nil || ctx.Err() == nil
	}
	return l.value, l.err
}
