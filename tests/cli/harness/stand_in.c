// An agent's process. macOS names a script after its interpreter and hides the environment of programs in /bin,
// so neither can stand in for one.
// It runs the shell script ~/bin/.NAME, then lasts until it reads a line or, with no input, for ten minutes.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments) {
    if (count < 1) return 1;
    if (fork() == 0) {
        execl("/bin/sh", "sh", "-c", ". \"$HOME/bin/.${0##*/}\"", arguments[0], (char *)NULL);
        _exit(127);
    }
    wait(NULL);
    if (getchar() == EOF) sleep(600);
    return 0;
}
