// func enter(code, pool uintptr, frame *uintptr, arena *float64)
//
// Not NOSPLIT: the stack check is where the scheduler stops a goroutine that
// calls this in a loop.
TEXT ·enter(SB), 0, $16-32
	STMXCSR	0(SP)
	MOVL	0(SP), AX
	ORL	$0x8000, AX // flush to zero
	MOVL	AX, 4(SP)
	LDMXCSR	4(SP)
	MOVQ	code+0(FP), AX
	MOVQ	pool+8(FP), R15
	MOVQ	frame+16(FP), DI
	MOVQ	arena+24(FP), SI
	CALL	AX
	VZEROUPPER
	LDMXCSR	0(SP)
	RET
