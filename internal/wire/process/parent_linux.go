package process

import "syscall"

// dieWithParent has the kernel kill the child if we are killed before we can end it.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
