package client

import (
	"encoding/json"
	"errors"
	"os/exec"
	"time"

	"terraform.local/asplanned/internal/checker/timetravel"
)

func (p *Provider) startTravelling(cmd *exec.Cmd) (wait func() error, err error) {
	p.clock, err = timetravel.Start(cmd)
	return cmd.Wait, err
}

// SetClock puts the provider's clock ahead of the real one.
func (p *Provider) SetClock(offset time.Duration) error {
	switch {
	case offset == p.offset:
		return nil
	case p.clock == nil:
		return errors.New("the provider's clock can jump only with --time-travel")
	}
	p.offset = offset
	// If the process has just ended, the next call tells why.
	if err := p.clock.Set(offset); err != nil && !p.child.exitsWithin(time.Second) {
		return err
	}
	return nil
}

// Attachment returns the environment entry by which a CLI uses this process for
// a provider's address, rather than start one.
func (p *Provider) Attachment(source string) (string, error) {
	type address struct{ Network, String string }
	type attachment struct {
		Protocol             string
		ProtocolVersion, Pid int
		// Test keeps the CLI from ending the process.
		Test bool
		Addr address
	}
	config := p.client.ReattachConfig()
	encoded, err := json.Marshal(map[string]attachment{source: {
		"grpc", p.protocol, p.child.cmd.Process.Pid, true, address{config.Addr.Network(), config.Addr.String()},
	}})
	return "TF_REATTACH_PROVIDERS=" + string(encoded), err
}
