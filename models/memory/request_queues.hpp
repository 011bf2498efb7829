#pragma once

#include <utility>
#include <vector>

#include "models/memory/message.hpp"

namespace subutai::models {

/// Queues of messages that share their storage, so that a queue itself takes four bytes and waiting
/// stops allocating once it has reached its peak.
class RequestQueues {
 public:
  /// A queue is a ring of nodes, and is known by its last.
  enum class Queue : std::uint32_t { Empty };

  Message& front(Queue queue) { return node(node(queue).next).message; }

  void push_front(Queue& queue, const Message& message) {
    if (spare_ == Queue::Empty) {
      nodes_.emplace_back();
      spare_ = static_cast<Queue>(nodes_.size());
    }
    const Queue added = std::exchange(spare_, node(spare_).next);
    if (queue == Queue::Empty) node(queue = added).next = added;
    node(added) = {message, std::exchange(node(queue).next, added)};
    ++size_;
  }
  void push_back(Queue& queue, const Message& message) {
    push_front(queue, message);
    queue = node(queue).next;
  }

  Message pop_front(Queue& queue) {
    const Queue first = node(queue).next;
    node(queue).next = node(first).next;
    if (first == queue) queue = Queue::Empty;
    node(first).next = std::exchange(spare_, first);
    --size_;
    return node(first).message;
  }

  /// Of all queues together.
  std::uint32_t size() const { return size_; }

 private:
  struct Node {
    Message message;
    Queue next{};
  };

  Node& node(Queue last) { return nodes_[index(last) - 1]; }

  std::vector<Node> nodes_;
  Queue spare_{};  ///< The first of the unused nodes.
  std::uint32_t size_ = 0;
};

}  // namespace subutai::models
