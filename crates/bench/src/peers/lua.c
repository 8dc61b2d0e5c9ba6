#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>
#include <math.h>

static int math_tanh(lua_State *lua)
{
    lua_pushnumber(lua, tanh(lua_tonumber(lua, 1)));
    return 1;
}

/* A state whose stack holds what the chunk returns, or else its error. Lua 5.4 has no tanh. */
lua_State *start(const char *chunk, const char **error)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_getglobal(lua, "math");
    lua_pushcfunction(lua, math_tanh);
    lua_setfield(lua, -2, "tanh");
    lua_settop(lua, 0);
    *error = luaL_dostring(lua, chunk) ? luaL_tolstring(lua, -1, NULL) : NULL;
    lua_settop(lua, *error ? 2 : 1);
    return lua;
}

struct batch {
    size_t n;
    int inputs;
    const double *const *in;
    double *out;
};

static int each_point(lua_State *lua)
{
    struct batch batch = *(struct batch *)lua_touserdata(lua, 2);
    luaL_checkstack(lua, batch.inputs + 1, NULL);
    for (size_t i = 0; i < batch.n; i++) {
        lua_pushvalue(lua, 1);
        for (int k = 0; k < batch.inputs; k++) lua_pushnumber(lua, batch.in[k][i]);
        lua_call(lua, batch.inputs, 1);
        batch.out[i] = lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    return 0;
}

/* Gives an error or NULL. One protected call covers all points, so that they need not pay for it. */
const char *run(lua_State *lua, size_t n, int inputs, const double *const *in, double *out)
{
    lua_pushcfunction(lua, each_point);
    lua_pushvalue(lua, 1);
    lua_pushlightuserdata(lua, &(struct batch){n, inputs, in, out});
    return lua_pcall(lua, 2, 0, 0) ? luaL_tolstring(lua, -1, NULL) : NULL;
}

void stop(lua_State *lua)
{
    lua_close(lua);
}
