//! The user whom we run as, for objects that only they may open.

use std::{
    ffi::c_void,
    io,
    os::windows::io::{AsRawHandle, BorrowedHandle, FromRawHandle, OwnedHandle},
    ptr::null_mut,
};

use windows_sys::Win32::{
    Foundation::{ERROR_SUCCESS, LocalFree},
    Security::{
        Authorization::{
            ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
            SDDL_REVISION_1, SE_KERNEL_OBJECT,
        },
        GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, SECURITY_ATTRIBUTES, SECURITY_MAX_SID_SIZE, TOKEN_QUERY,
        TOKEN_USER, TokenUser,
    },
    System::Threading::{GetCurrentProcess, OpenProcessToken},
};

use super::handles::check;

/// Memory that the system has allocated for us.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it came from a call whose documentation asks for this.
        unsafe { LocalFree(self.0) };
    }
}

/// A security identifier as text, such as `S-1-5-21-…`.
///
/// # Safety
///
/// `sid` must point to one.
unsafe fn sid_text(sid: PSID) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: the call allocates a string that ends in NUL, which is read no further than that.
    unsafe {
        check(ConvertSidToStringSidW(sid, &mut text))?;
        let _allocation = Allocation(text.cast());
        let length = (0..).take_while(|&index| *text.add(index) != 0).count();
        Ok(String::from_utf16_lossy(std::slice::from_raw_parts(text, length)))
    }
}

fn our_sid() -> io::Result<String> {
    #[repr(C)]
    struct Buffer {
        user: TOKEN_USER,
        room_for_sid: [u8; SECURITY_MAX_SID_SIZE as usize],
    }
    let mut buffer = Buffer { user: TOKEN_USER::default(), room_for_sid: [0; _] };
    let (mut token, mut length) = (null_mut(), 0);
    // SAFETY: the token is ours to close, and the buffer has the size that is given. The SID points into it.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let size = size_of::<Buffer>() as u32;
        check(GetTokenInformation(token.as_raw_handle(), TokenUser, (&raw mut buffer).cast(), size, &mut length))?;
        sid_text(buffer.user.User.Sid)
    }
}

/// Nobody but an administrator can make another user the owner of an object.
pub fn is_owned_by_us(object: BorrowedHandle<'_>) -> io::Result<bool> {
    let mut owner = null_mut();
    let mut descriptor = Allocation(null_mut());
    // SAFETY: the handle is open, and the parts that are not asked for may be null.
    let status = unsafe {
        GetSecurityInfo(
            object.as_raw_handle(),
            SE_KERNEL_OBJECT,
            OWNER_SECURITY_INFORMATION,
            &mut owner,
            null_mut(),
            null_mut(),
            null_mut(),
            &mut descriptor.0,
        )
    };
    if status != ERROR_SUCCESS {
        return Err(io::Error::from_raw_os_error(status as i32));
    }
    // SAFETY: an owner that is not null points into the descriptor, which is still there.
    Ok(!owner.is_null() && unsafe { sid_text(owner) }? == our_sid()?)
}

/// A security descriptor that makes the user the owner, and admits nobody else.
pub struct OnlyUs(Allocation);

impl OnlyUs {
    pub fn new() -> io::Result<Self> {
        let sid = our_sid()?;
        // The owner is named, since that of an elevated process would be the administrators' group.
        let text: Vec<u16> = format!("O:{sid}D:P(A;;GA;;;{sid})\0").encode_utf16().collect();
        let mut descriptor = null_mut();
        // SAFETY: the text ends in NUL, and the size need not be asked for.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        })?;
        Ok(Self(Allocation(descriptor)))
    }

    /// They point to this descriptor, which must outlive their use.
    pub fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0.0, bInheritHandle: 0 }
    }
}
