package plugin

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
)

// A Handle is a running provider on its way from one process to another.
type Handle struct {
	Ticket Ticket
	// Files are the ends of the provider's standard output, its standard error and its lifeline.
	Files []*os.File
}

// HandleFiles is the number of a Handle's files.
const HandleFiles = 3

// A Ticket says how to connect to a provider. It holds a private key, so it is never written to disk.
type Ticket struct {
	Pid, Protocol int
	Socket        string
	Credentials   credentials
}

// Detach stops reading a transferable provider's log, and returns what another process needs to go on with
// the provider. The caller must then end without another call, except of Kill.
func (p *Process) Detach() (Handle, error) {
	c, running := p.child, p.client.ReattachConfig()
	if c.lifeline == nil || !p.credentials.peerIsGoPlugin() || running.Addr.Network() != "unix" || p.ExitsWithin(0) {
		return Handle{}, errors.New("the provider cannot be handed on")
	}
	c.isDetached.Store(true)
	if err := c.log.SetReadDeadline(time.Now()); err != nil {
		return Handle{}, err
	}
	<-c.logEnded
	return Handle{
		Ticket: Ticket{Pid: c.pid, Protocol: p.Protocol, Socket: running.Addr.String(), Credentials: p.credentials},
		Files:  []*os.File{c.stdout, c.log, c.lifeline},
	}, nil
}

// Attach goes on with a provider that another process has detached. Of launch it uses only the writers and SkipTrace.
func Attach(handle Handle, launch Launch) (*Process, error) {
	ticket := handle.Ticket
	c := &child{launch: launch, pid: ticket.Pid, stdout: handle.Files[0], log: handle.Files[1], lifeline: handle.Files[2], exited: make(chan struct{})}
	c.copyLog()
	go io.Copy(io.Discard, c.stdout) //nolint:errcheck // the CLI ignores what follows the handshake, too
	go func() {
		// It is not our child, so its end shows only as that of its log.
		if <-c.logEnded; !c.isDetached.Load() {
			close(c.exited)
		}
	}()
	p := &Process{Protocol: ticket.Protocol, child: c, credentials: ticket.Credentials}
	config := clientConfig(launch)
	config.Plugins = config.VersionedPlugins[ticket.Protocol]
	config.Reattach = &goplugin.ReattachConfig{
		Protocol: goplugin.ProtocolGRPC, Addr: &net.UnixAddr{Net: "unix", Name: ticket.Socket},
		ReattachFunc: func() (runner.AttachedRunner, error) { return c, nil },
	}
	var err error
	if config.TLSConfig, err = p.tlsConfig(); err == nil {
		err = p.connect(config)
	}
	if err == nil {
		err = p.ping() // it may have ended on the way
	}
	if err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

func (p *Process) ping() error {
	client, err := p.client.Client()
	if err != nil {
		return err
	}
	return client.Ping()
}

// tlsConfig notes the provider's certificate for the next owner, since go-plugin keeps it to itself.
func (p *Process) tlsConfig() (*tls.Config, error) {
	config, err := p.credentials.clientConfig()
	if err == nil && p.credentials.Peer == nil {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			p.notePeer.Do(func() { p.credentials.Peer = state.PeerCertificates[0].Raw })
			return nil
		}
	}
	return config, err
}
