package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"terraform.local/asplanned/internal/checker/settings"
	"terraform.local/asplanned/internal/text/printable"
)

// takeReset keeps the settings' command if this run writes to a real target.
func (t *Target) takeReset(file *settings.File) error {
	if len(file.Reset) == 0 || !t.Options.Apply || !t.Options.Disposable {
		return nil
	}
	if !t.Options.AllowReset {
		return errors.New(file.Name + " has a reset command, which would run with your environment: read it, and add --allow-reset")
	}
	t.reset, t.resetDir = file.Reset, filepath.Dir(file.Name)
	return nil
}

// Reset runs the settings' reset command, if there is one to run.
func (t *Target) Reset(ctx context.Context) error {
	if t.reset == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, t.Policy.CallTimeout)
	defer cancel()
	cmd := exec.CommandContext(limited, t.reset[0], t.reset[1:]...)
	cmd.Dir, cmd.Env = t.resetDir, append(os.Environ(), t.Options.Env...)
	cmd.WaitDelay = time.Second // a server that it starts may keep its output open
	output, err := cmd.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) || ctx.Err() != nil {
		return nil
	}
	if limited.Err() != nil {
		err = fmt.Errorf("it did not end within %s", t.Policy.CallTimeout)
	}
	return fmt.Errorf("the reset command failed: %w: %s", err, printable.Line(printable.Abridge(t.Secrets.Text(string(output)), 1000)))
}
