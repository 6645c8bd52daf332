//! Lua writes numbers, orders strings and classifies letters by the C library's locale, which a game
//! or its engine may set to the player's. Scripts run in the "C" locale instead, as in the preview.
#![allow(unsafe_code)]

pub use system::CLocale;

impl CLocale {
    /// Gives the thread back the locale that it had.
    #[inline]
    pub fn leave(self) {}
}

#[cfg(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple"))]
mod system {
    use std::ptr;
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicPtr, Ordering};

    /// Keeps this thread in the "C" locale until it is dropped. Other threads keep theirs.
    #[derive(Debug)]
    pub struct CLocale {
        before: libc::locale_t,
    }

    impl CLocale {
        #[inline(always)]
        pub fn enter() -> Self {
            static PLAIN: LazyLock<AtomicPtr<()>> = LazyLock::new(|| {
                // SAFETY: The name is a C string. The locale is never freed.
                let made =
                    unsafe { libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut()) };
                AtomicPtr::new(made.cast())
            });
            // SAFETY: The locale is valid, or else null, which changes nothing.
            Self { before: unsafe { libc::uselocale(PLAIN.load(Ordering::Relaxed).cast()) } }
        }
    }

    impl Drop for CLocale {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: This thread had that locale before.
            unsafe { libc::uselocale(self.before) };
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::{CStr, CString, c_char, c_int};
    use std::marker::PhantomData;
    use std::ptr;

    const ENABLE_PER_THREAD_LOCALE: c_int = 1;

    unsafe extern "C" {
        fn _configthreadlocale(mode: c_int) -> c_int;
        /// It gives a `struct lconv`, whose first field is the decimal point.
        fn localeconv() -> *const *const c_char;
    }

    /// The name of this thread's locale, if Lua would notice it. Asking for the name allocates, so
    /// what Lua uses of a locale is tried first.
    fn noticeable_name() -> Option<CString> {
        // SAFETY: These functions only report, and what they point to is read at once.
        unsafe {
            let is_plain = **localeconv() == b'.' as c_char
                && libc::strcoll(c"a".as_ptr(), c"B".as_ptr()) > 0
                && libc::isalpha(0xE4) == 0;
            if is_plain {
                return None;
            }
            let name = libc::setlocale(libc::LC_ALL, ptr::null());
            (!name.is_null()).then(|| CStr::from_ptr(name).to_owned())
        }
    }

    /// Keeps this thread in the "C" locale until it is dropped.
    #[derive(Debug)]
    pub struct CLocale {
        /// The locale and the thread's mode, if they were changed.
        before: Option<(CString, c_int)>,
        on_one_thread: PhantomData<*const ()>,
    }

    impl CLocale {
        pub fn enter() -> Self {
            // SAFETY: The mode is one that the function knows, and the name is a C string.
            let before = noticeable_name().map(|name| unsafe {
                let mode = _configthreadlocale(ENABLE_PER_THREAD_LOCALE);
                libc::setlocale(libc::LC_ALL, c"C".as_ptr());
                (name, mode)
            });
            Self { before, on_one_thread: PhantomData }
        }
    }

    impl Drop for CLocale {
        fn drop(&mut self) {
            let Some((name, mode)) = &self.before else { return };
            // SAFETY: Both came from these functions. The old msvcrt.dll has no modes, and gave -1.
            unsafe {
                libc::setlocale(libc::LC_ALL, name.as_ptr());
                if *mode != -1 {
                    _configthreadlocale(*mode);
                }
            }
        }
    }
}

/// The C libraries of Android and of browsers write and compare alike in every locale.
#[cfg(not(any(target_os = "linux", target_os = "freebsd", target_vendor = "apple", windows)))]
mod system {
    #[derive(Debug)]
    pub struct CLocale;

    impl CLocale {
        pub fn enter() -> Self {
            Self
        }
    }
}
