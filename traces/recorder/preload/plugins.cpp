// Handles libraries that would bypass the recorder. One that is loaded with RTLD_DEEPBIND finds the
// C library's functions first, and its signals would never reach a thread parked in the scheduler.
//
// The loader takes the search path and the namespace from its caller, which it knows by the return
// address. So this file is always optimized, and the stand-ins end in tail calls.

#include <gnu/libc-version.h>
#include <link.h>

#include <cstring>
#include <span>
#include <utility>

#include "traces/recorder/preload/call.hpp"

namespace subutai::recorder {
namespace {

/// Null if the address is in no module.
const link_map* module_at(const void* address) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

/// The value of an entry in the dynamic section, or 0.
std::uintptr_t dynamic_entry(const link_map& module, Elf64_Sxword tag) {
  const Elf64_Dyn* entry = module.l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

template <class Item>
Item* at_address(std::uintptr_t address) {
  return reinterpret_cast<Item*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The loader makes the addresses in a dynamic section absolute only if it may write to it.
template <class Item>
const Item* dynamic_table(const link_map& module, Elf64_Sxword tag) {
  const std::uintptr_t address = dynamic_entry(module, tag);
  return at_address<const Item>(address < module.l_addr ? module.l_addr + address : address);
}

/// Writes to a module's table of addresses, which the loader may have made read-only.
void overwrite(void** slot, void* value) {
  // This has the kernel add zero to the slot, which fails on a read-only page.
  const bool writable = libc().syscall(SYS_futex, slot, FUTEX_WAKE_OP_PRIVATE, 0, 0L, slot,
                                       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
  const std::uintptr_t page =
      reinterpret_cast<std::uintptr_t>(slot) & -std::uintptr_t(getpagesize());
  if (!writable && libc().syscall(SYS_mprotect, page, 1L, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, value, __ATOMIC_RELAXED);
  if (!writable) libc().syscall(SYS_mprotect, page, 1L, PROT_READ);
}

/// Points the module's references to the C library at our stand-ins. `plugin` is the handle whose
/// scope it searches first, so a function that the plug-in brings along stays in use.
void rebind(const link_map& module, void* plugin) {
  const link_map* recorder = module_at(reinterpret_cast<void*>(&module_at));
  const link_map* c_library = module_at(reinterpret_cast<void*>(&gnu_get_libc_version));
  void* stand_ins = libc().dlopen(recorder->l_name, RTLD_LAZY | RTLD_NOLOAD);
  const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = dynamic_table<char>(module, DT_STRTAB);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const std::span references(dynamic_table<Elf64_Rela>(module, table),
                               dynamic_entry(module, size) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& reference : references) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(reference.r_info)];
      if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      void* stand_in = dlsym(stand_ins, &names[symbol.st_name]);
      if (module_at(stand_in) != recorder) continue;
      if (module_at(dlsym(plugin, &names[symbol.st_name])) != c_library) continue;
      overwrite(at_address<void*>(module.l_addr + reference.r_offset), stand_in);
    }
  }
}

/// Whether the loader would look for the same file if we asked in the caller's place.
__attribute__((noinline)) bool can_load_for(const void* caller, const char* file) {
  if (std::strchr(file, '$') != nullptr) return false;
  if (std::strchr(file, '/') != nullptr) return true;
  const link_map* module = module_at(caller);
  return module == nullptr ||
         (dynamic_entry(*module, DT_RUNPATH) == 0 && dynamic_entry(*module, DT_RPATH) == 0);
}

__attribute__((noinline)) void* load_and_rebind(const char* file, int flags) {
  void* plugin = libc().dlopen(file, flags);
  link_map* module = nullptr;
  if (plugin == nullptr || dlinfo(plugin, RTLD_DI_LINKMAP, static_cast<void*>(&module)) != 0)
    return plugin;
  // The libraries that came with it follow it in the loader's list.
  for (; module != nullptr; module = module->l_next) rebind(*module, plugin);
  dlerror();  // The program must not see our failed look-ups.
  if (Call call; call.lock()) ++call.scheduler().log().header().rebound_libraries;
  return plugin;
}

__attribute__((noinline)) void note_unseen_library() {
  if (Call call; call.lock()) {
    ++call.scheduler().log().header().unseen_libraries;
    call.scheduler().expect_unseen_calls();
  }
}

}  // namespace

SUBUTAI_INTERPOSE void* dlopen(const char* file, int flags) {
  const bool loads = file != nullptr && (flags & RTLD_NOLOAD) == 0;
  if (loads && (flags & RTLD_DEEPBIND) != 0 && Session::current() != nullptr) {
    if (can_load_for(__builtin_return_address(0), file)) return load_and_rebind(file, flags);
    note_unseen_library();
  }
  return libc().dlopen(file, flags);
}

SUBUTAI_INTERPOSE void* dlmopen(Lmid_t space, const char* file, int flags) {
  if (space != LM_ID_BASE || (flags & RTLD_DEEPBIND) != 0) note_unseen_library();
  return libc().dlmopen(space, file, flags);
}

}  // namespace subutai::recorder
