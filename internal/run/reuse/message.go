package reuse

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"time"

	"terraform.local/asplanned/internal/wire/memo"
	"terraform.local/asplanned/internal/wire/plugin"
)

// patience is how long either end waits for the other. The CLI kills a shim that takes two seconds to end.
const patience = time.Second

type kind int

const (
	advance kind = iota + 1
	leave
	take
	remember
	recall
)

// A message is a request or its reply. Each connection carries one of each.
type message struct {
	Kind     kind
	Provider string
	Stage    Stage
	Found    bool
	Key      memo.Key
	Verdict  []byte
	Ticket   *plugin.Ticket
	// files go with a Ticket.
	files []*os.File
}

func messageWith(spare plugin.Handle) message {
	return message{Found: true, Ticket: &spare.Ticket, files: spare.Files}
}

func (m message) handle() plugin.Handle {
	if m.Ticket == nil {
		return plugin.Handle{}
	}
	return plugin.Handle{Ticket: *m.Ticket, Files: m.files}
}

func (m message) closeFiles() {
	for _, file := range m.files {
		file.Close()
	}
}

func send(connection *net.UnixConn, m message) error {
	if err := errors.Join(connection.SetDeadline(time.Now().Add(patience)), sendFiles(connection, m.files)); err != nil {
		return err
	}
	return json.NewEncoder(connection).Encode(m)
}

func receive(connection *net.UnixConn) (m message, err error) {
	if err = connection.SetDeadline(time.Now().Add(patience)); err == nil {
		m.files, err = receiveFiles(connection)
	}
	if err == nil {
		err = json.NewDecoder(connection).Decode(&m)
	}
	if err == nil && m.Ticket != nil && len(m.files) != plugin.HandleFiles {
		err = errors.New("a provider came without its files")
	}
	if err != nil {
		m.closeFiles()
		return message{}, err
	}
	return m, nil
}
