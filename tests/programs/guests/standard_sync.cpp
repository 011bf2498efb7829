// The synchronization of C++20's library.

#include <barrier>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

namespace bank {

struct Account {
  std::recursive_mutex mutex;
  int balance = 0;
};

void deposit(Account& account) {
  const std::scoped_lock outer(account.mutex);
  const std::scoped_lock inner(account.mutex);
  ++account.balance;
}

}  // namespace bank

int main() {
  constexpr int workers = 4;
  bank::Account account;
  std::shared_timed_mutex table;
  std::timed_mutex busy;
  std::mutex mutex;
  std::condition_variable changed;
  std::barrier meeting(workers);
  std::counting_semaphore<> done(0);
  int timeouts = 0;
  {
    const std::scoped_lock held(busy);
    std::vector<std::jthread> threads;
    for (int worker = 0; worker < workers; ++worker) {
      threads.emplace_back([&] {
        for (int i = 0; i < 10; ++i) {
          const std::shared_lock reading(table);
          bank::deposit(account);
        }
        meeting.arrive_and_wait();
        const bool timed_out = !busy.try_lock_for(20us);
        const std::scoped_lock both(mutex, table);
        timeouts += timed_out;
        changed.notify_all();
        done.release();
      });
    }
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return timeouts == workers; });
    timeouts += !changed.wait_for(lock, 20us, [] { return false; });
    for (int worker = 0; worker < workers; ++worker) done.acquire();
  }
  std::printf("%d %d %d\n", account.balance, timeouts, std::async([] { return 7; }).get());
}
