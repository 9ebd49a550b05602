package reuse

import (
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"terraform.local/asplanned/internal/wire/plugin"
)

// sendFiles sends one byte, with which the files travel.
func sendFiles(connection *net.UnixConn, files []*os.File) error {
	var descriptors []int
	for _, file := range files {
		// Fd would turn off the deadlines that the receiver needs.
		raw, err := file.SyscallConn()
		if err == nil {
			err = raw.Control(func(fd uintptr) { descriptors = append(descriptors, int(fd)) })
		}
		if err != nil {
			return err
		}
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	_, _, err := connection.WriteMsgUnix([]byte{0}, rights, nil)
	return err
}

func receiveFiles(connection *net.UnixConn) ([]*os.File, error) {
	const descriptorSize = 4
	control := make([]byte, unix.CmsgSpace(plugin.HandleFiles*descriptorSize))
	_, length, _, _, err := connection.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:length])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	var files []*os.File
	for _, fd := range descriptors {
		files = append(files, os.NewFile(uintptr(fd), "a provider's pipe"))
	}
	return files, err
}

// adoptOrphans makes this process the parent of a spare whose shim ends. So the provider still has a
// parent that lasts as long as the command, and its CPU time counts as the command's.
func adoptOrphans(on bool) {
	var flag uintptr
	if on {
		flag = 1
	}
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, flag, 0, 0, 0) // otherwise init adopts it
}

// reap collects an adopted provider that has ended, or is about to.
func reap(pid int) {
	for range 100 {
		if reaped, err := unix.Wait4(pid, nil, unix.WNOHANG, nil); reaped != 0 || err != nil {
			return
		}
		time.Sleep(time.Millisecond)
	}
}
