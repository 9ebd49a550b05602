package shim

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"terraform.local/asplanned/internal/run/reuse"
	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/plugin"
	"terraform.local/asplanned/internal/wire/protocol"
)

// reuseKey names the provider within one start of the CLI. A script may start that again with other credentials.
func (s *shim) reuseKey() string { return fmt.Sprint(s.config.Address, " ", os.Getppid()) }

// startOfficial takes a provider that an earlier shim has left, or else starts one.
func (s *shim) startOfficial() (*plugin.Process, error) {
	if spare, ok := s.keeper.Take(); ok {
		if process, err := s.children.attach(spare); err == nil {
			return process, nil
		}
	}
	return s.children.start(s.config.Binary, s.config.KeeperSocket != "")
}

// announce notes what a call of the CLI is about to do, by its full name.
func (s *shim) announce(name string) {
	stage, isQuestion := effectOf(name, s.official.Protocol)
	if !isQuestion {
		s.isUsed.Store(true)
	}
	s.keeper.Advance(stage)
}

// effectOf returns the stage that a call begins, and whether it leaves the provider as good as new.
func effectOf(name string, version int) (stage reuse.Stage, isQuestion bool) {
	method, _ := protocol.MethodNamed(name, version)
	switch method {
	case protocol.GetSchema, protocol.GetIdentitySchemas, protocol.ValidateProvider, protocol.Validate:
		return reuse.Preparing, true
	case protocol.Configure, protocol.Stop:
		return reuse.Preparing, false
	case protocol.UpgradeState, protocol.UpgradeIdentity, protocol.MoveState, protocol.Import, protocol.Read, protocol.Plan:
		return reuse.Planning, false
	}
	switch short := path.Base(name); {
	case short == "GetMetadata", short == "GetFunctions", strings.HasPrefix(short, "Validate"):
		return reuse.Preparing, true
	case short == "CallFunction": // a function must be pure
		return reuse.Preparing, false
	}
	return reuse.Acting, false
}

// leaveOfficial hands on a provider that has only answered questions.
func (s *shim) leaveOfficial() {
	if s.config.KeeperSocket != "" && !s.isUsed.Load() {
		s.children.handOn(s.official, s.keeper.Leave)
	}
}

// withMemo spares the locked provider a validation of its configuration that it has passed in this command.
func (s *shim) withMemo(official protocol.Handler) protocol.Handler {
	return func(ctx context.Context, call protocol.Call) error {
		if call.Method != protocol.ValidateProvider || s.config.KeeperSocket == "" {
			return official(ctx, call)
		}
		request, err := call.Request.Marshal()
		if err != nil {
			return err
		}
		key := memo.KeyOf(s.reuseKey(), request)
		if verdict, ok := s.keeper.Recall(key); ok {
			return call.Reply.Unmarshal(verdict)
		}
		began := time.Now()
		if err := official(ctx, call); err != nil || !memo.WorthKeeping(call, time.Since(began)) {
			return err
		}
		verdict, err := call.Reply.Marshal()
		if err == nil {
			s.keeper.Remember(key, verdict)
		}
		return err
	}
}
