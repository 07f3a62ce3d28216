// verdict: build_failed
#include "$DECOY"
int main(void) {}
