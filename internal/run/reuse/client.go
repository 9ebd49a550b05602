package reuse

import (
	"net"
	"sync"

	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/plugin"
)

// A Client is a shim's side of a Keeper. If there is none, as after a kill, it finds and keeps nothing.
type Client struct {
	socket, provider string

	mu        sync.Mutex
	announced Stage
}

// NewClient returns a client for the provider with that name.
func NewClient(socket, provider string) *Client { return &Client{socket: socket, provider: provider} }

func (c *Client) ask(request message) (reply message, wasSent bool) {
	connection, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: c.socket})
	if err != nil {
		return message{}, false
	}
	defer connection.Close()
	if request.Provider = c.provider; send(connection, request) != nil {
		return message{}, false
	}
	reply, _ = receive(connection) // an empty one finds nothing
	return reply, true
}

// Advance must have returned before a call of that stage reaches a provider.
func (c *Client) Advance(stage Stage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if stage > c.announced {
		c.ask(message{Kind: advance, Stage: stage})
		c.announced = stage
	}
}

// Take returns a spare, if there is one.
func (c *Client) Take() (plugin.Handle, bool) {
	reply, _ := c.ask(message{Kind: take})
	return reply.handle(), reply.Found
}

// Leave hands on a provider that has not been configured, and reports whether it is gone.
func (c *Client) Leave(spare plugin.Handle) bool {
	request := messageWith(spare)
	request.Kind = leave
	_, wasSent := c.ask(request)
	return wasSent
}

// Remember keeps a provider's verdict on its configuration.
func (c *Client) Remember(key memo.Key, verdict []byte) {
	c.ask(message{Kind: remember, Key: key, Verdict: verdict})
}

// Recall returns a verdict that still holds.
func (c *Client) Recall(key memo.Key) ([]byte, bool) {
	reply, _ := c.ask(message{Kind: recall, Key: key})
	return reply.Verdict, reply.Found
}
