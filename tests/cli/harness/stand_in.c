// An agent's process. macOS names a script after its interpreter and hides the environment of programs in /bin,
// so neither can stand in for one.
// It runs the shell script ~/bin/.NAME, then each line of input as a command of its own. It lasts until it reads
// an empty line or, with no input, for ten minutes.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(const char *script, const char *name) {
    if (fork() == 0) {
        execl("/bin/sh", "sh", "-c", script, name, (char *)NULL);
        _exit(127);
    }
    wait(NULL);
}

int main(int count, char **arguments) {
    char line[1024];
    if (count < 1) return 1;
    run(". \"$HOME/bin/.${0##*/}\"", arguments[0]);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        if (!line[0]) return 0;
        run(line, NULL);
    }
    sleep(600);
    return 0;
}
