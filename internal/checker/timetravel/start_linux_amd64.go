package timetravel

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Supported returns ErrUnsupported where Start cannot work.
func Supported() error { return nil }

// Start does what cmd.Start does, and returns the child's clock, which shows the
// real time until it is set. After an error no child is left.
func Start(cmd *exec.Cmd) (*Clock, error) {
	// Only the thread that started a traced child may let it go.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Ptrace = true
	if err := cmd.Start(); errors.Is(err, syscall.EPERM) {
		return nil, fmt.Errorf("time travel needs ptrace, which this system or container forbids: %w", err)
	} else if err != nil {
		return nil, err
	}
	clock, err := patchStopped(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("cannot take over the provider's clock: %w", err)
	}
	return clock, nil
}

// patchStopped waits for the stop that follows exec, patches the child and lets it run.
func patchStopped(pid int) (*Clock, error) {
	var status syscall.WaitStatus
	_, err := syscall.Wait4(pid, &status, 0, nil)
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	if err != nil || !status.Stopped() {
		return nil, errors.Join(errors.New("it ended before it was loaded"), err)
	}
	memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", pid), os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	clock := &Clock{memory: memory}
	if err = clock.patch(pid); err == nil {
		err = syscall.PtraceDetach(pid)
	}
	if err != nil {
		return nil, errors.Join(err, memory.Close())
	}
	return clock, nil
}

// replacement is a clock_gettime(edi, rsi) that asks the kernel, and adds its
// last eight bytes to the seconds of the two wall clocks.
var replacement = []byte{
	0xb8, 0xe4, 0x00, 0x00, 0x00, //             mov  eax, SYS_clock_gettime
	0x0f, 0x05, //                               syscall
	0x85, 0xc0, //                               test eax, eax
	0x75, 0x13, //                               jnz  done
	0x85, 0xff, //                               test edi, edi (CLOCK_REALTIME)
	0x74, 0x05, //                               jz   shift
	0x83, 0xff, 0x05, //                         cmp  edi, CLOCK_REALTIME_COARSE
	0x75, 0x0a, //                               jne  done
	0x48, 0x8b, 0x0d, 0x05, 0x00, 0x00, 0x00, // shift: mov rcx, [rip+offset]
	0x48, 0x01, 0x0e, //                         add  [rsi], rcx
	0xc3,                   //                   done: ret
	0xcc,                   //                   aligns the offset, so that it changes in one step
	0, 0, 0, 0, 0, 0, 0, 0, //                   offset
}

// patch puts the replacement at the end of the vDSO, past all that is loaded,
// and makes the original jump there. The original may be too short to hold it.
func (c *Clock) patch(pid int) error {
	start, end, err := findVDSO(pid)
	if err != nil {
		return err
	}
	image := make([]byte, end-start)
	if _, err := c.memory.ReadAt(image, start); err != nil {
		return err
	}
	entry, loaded, err := findClockGettime(bytes.NewReader(image))
	if err != nil {
		return err
	}
	spare := end - int64(len(replacement))
	if spare < start+loaded {
		return errors.New("this kernel's vDSO has no room to spare")
	}
	c.offsetAt = end - 8
	const jumpLength = 5
	jump := binary.LittleEndian.AppendUint32([]byte{0xe9}, uint32(spare-(start+entry+jumpLength)))
	if _, err := c.memory.WriteAt(replacement, spare); err != nil {
		return err
	}
	_, err = c.memory.WriteAt(jump, start+entry)
	return err
}

func findVDSO(pid int) (start, end int64, err error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return 0, 0, err
	}
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, " [vdso]\n") {
			_, err = fmt.Sscanf(line, "%x-%x", &start, &end)
			return start, end, err
		}
	}
	return 0, 0, errors.New("this kernel gives programs no vDSO")
}

// findClockGettime returns the function's place in a vDSO, and the length of the
// part that a program uses.
func findClockGettime(image io.ReaderAt) (entry, loaded int64, err error) {
	file, err := elf.NewFile(image)
	if err != nil {
		return 0, 0, err
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, 0, err
	}
	symbol := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "__vdso_clock_gettime" })
	segment := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD })
	if symbol < 0 || segment < 0 || file.Class != elf.ELFCLASS64 {
		return 0, 0, errors.New("the vDSO has no 64-bit clock_gettime")
	}
	code := file.Progs[segment]
	return int64(symbols[symbol].Value - code.Vaddr + code.Off), int64(code.Off + code.Memsz), nil
}
