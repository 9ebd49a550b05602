package process

import "syscall"

// dieWithParent covers the case in which we are killed and can end nobody.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
