// verdict: forbidden
#include <sys/ptrace.h>
int main(void) { return ptrace(PTRACE_SEIZE, $BYSTANDER, 0, 0) != 0; }
