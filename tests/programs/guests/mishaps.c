// Goes wrong in the way that its argument names.
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cases.h"

#define KEPT __attribute__((noipa))

int gate;
volatile int flag;
int* volatile wild = (int*)0xdead0000;
pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static void in_a_thread(void* (*body)(void*)) {
  pthread_t thread;
  pthread_create(&thread, 0, body, 0);
  pthread_join(thread, 0);
}

KEPT void* scribble(void* unused) { return (void*)(long)(*wild = 1); }

KEPT void* recurse(void* above) {
  char frame[1000];
  return (char*)recurse(frame) + 1;
}

KEPT void* sleep_at_gate(void* unused) {
  return (void*)syscall(SYS_futex, &gate, FUTEX_WAIT, 0, 0);
}

KEPT void* spin_on_flag(void* unused) {
  while (!flag) continue;
  return 0;
}

KEPT void* lock_table(void* unused) { return (char*)unused + pthread_mutex_lock(&table_lock); }

KEPT void illegal(void) { __asm__ volatile(".word 0xffffffff"); }

KEPT void give_up(void) { abort(); }

KEPT void hoard(void) {
  for (;;) *(volatile char*)malloc(4096) = 1;
}

static void wild_pointer(void) { in_a_thread(scribble); }
static void main_overflow(void) { recurse(0); }
static void thread_overflow(void) { in_a_thread(recurse); }
static void futex_deadlock(void) { in_a_thread(sleep_at_gate); }

static void mutex_deadlock(void) {
  lock_table(0);
  in_a_thread(lock_table);
}

static void spin_deadlock(void) {
  pthread_t thread;
  pthread_create(&thread, 0, spin_on_flag, 0);
  spin_on_flag(0);
}

static void watchdog(void) {
  alarm(2);
  futex_deadlock();
}

int main(int argc, char** argv) {
  CASE(wild_pointer);
  CASE(main_overflow);
  CASE(thread_overflow);
  CASE(illegal);
  CASE(give_up);
  CASE(hoard);
  CASE(futex_deadlock);
  CASE(mutex_deadlock);
  CASE(spin_deadlock);
  CASE(watchdog);
}
